package e2e

import (
	"image"
	"os"
	"path/filepath"
	"testing"

	"porthole/build/rig"
)

// firefoxSettings keep Firefox on this machine, and its welcome away from the page.
const firefoxSettings = `
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("security.sandbox.warn_unprivileged_namespaces", false);
`

// startFirefox opens the link on a display with a German keyboard, and returns where a screen of 640×480 shows.
func startFirefox(t testing.TB, link string) (d *rig.Display, shown image.Rectangle) {
	t.Helper()
	d = rig.StartDisplay(t, 800, 640)
	d.Run("setxkbmap", "de")
	d.StartWindowManager()
	profile := rig.TempDir(t)
	rig.Check(t, "writing Firefox's settings", os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o600))
	rig.Start(t, d.Command("firefox-esr", "--kiosk", "--no-remote", "--profile", profile, link))
	return d, image.Rect(0, 0, 640, 480).Add(image.Pt(80, 102)) // in the middle of the room under the toolbar
}

func TestFirefoxShowsAndControls(t *testing.T) {
	t.Parallel()
	c := &clicks{computer: share(t, "--control", "--unattended")}
	d, shown := startFirefox(t, c.link)
	for range 2 {
		c.repaint()
		rig.EventuallyNil(t, func() error { return d.Pixels().Sub(shown).Differs(c.Pixels()) })
	}
	d.Move(shown.Min.Add(image.Pt(30, 40)))
	for _, button := range []byte{1, 2, 3, 5} {
		d.Button(button, true)
		d.Button(button, false)
		c.expectAt(button, image.Pt(30, 40), 0)
	}

	p := &typist{visitor: &visitor{t: t}, terminal: c.OpenTerminal()}
	for _, chord := range [][]byte{{rig.KeyShift, keyY}, {keyAltGr, rig.KeyQ}, {34}, {21}, {26}, {rig.KeyControl, keyC}} {
		d.Tap(chord...)
	}
	p.expect("Z@üé\x03")
}
