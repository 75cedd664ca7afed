package main

import (
	"porthole/app/config"
	"porthole/pipeline/portal"
	"porthole/pipeline/wayland"
)

func rememberGrants(folder config.Folder) { portal.RememberIn(folder) }

// captureAsks reports whether opening the screen would put a question to the owner, which is left until a viewer comes.
func captureAsks() bool {
	if !wayland.InSession() {
		return false
	}
	direct, err := wayland.Offers(wayland.Screencopy)
	return err == nil && !direct
}
