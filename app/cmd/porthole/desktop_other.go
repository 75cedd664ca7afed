//go:build !linux

package main

import "porthole/app/config"

// Only Wayland's portals have a program ask for, and keep, leave to capture.

func rememberGrants(config.Folder) {}

func captureAsks() bool { return false }
