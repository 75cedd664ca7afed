package e2e

import (
	"fmt"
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
user_pref("browser.download.folderList", 2);
user_pref("browser.safebrowsing.downloads.enabled", false);
user_pref("security.sandbox.warn_unprivileged_namespaces", false);
`

// Key codes for finding the way through the toolbar.
const (
	codeTab   = 23
	codeEnter = 36
	codeM     = 58
)

// firefox shows a computer of 640×480. Nothing remote-controls it but its display's keys and pointer.
type firefox struct {
	*rig.Process
	d         *rig.Display
	shown     image.Rectangle
	downloads string
}

// startFirefox opens the link on a display with a German keyboard.
func startFirefox(t testing.TB, link string, env ...string) *firefox {
	t.Helper()
	f := &firefox{d: rig.StartDisplay(t, 800, 640), downloads: rig.TempDir(t)}
	f.shown = image.Rect(0, 0, 640, 480).Add(image.Pt(80, 102)) // in the middle of the room under the toolbar
	f.d.Run("setxkbmap", "de")
	f.d.StartWindowManager()
	profile := rig.TempDir(t)
	settings := firefoxSettings + fmt.Sprintf("user_pref(\"browser.download.dir\", %q);\n", f.downloads)
	rig.Check(t, "writing Firefox's settings", os.WriteFile(filepath.Join(profile, "user.js"), []byte(settings), 0o600))
	command := f.d.Command("firefox-esr", "--kiosk", "--no-remote", "--profile", profile, link)
	command.Env = append(command.Env, env...)
	f.Process = rig.Start(t, command)
	return f
}

// follows changes the computer's screen twice, and waits each time until its first rows show exactly.
func (f *firefox) follows(c *computer, rows int) {
	c.t.Helper()
	top := image.Rect(0, 0, 640, rows)
	for range 2 {
		c.repaint()
		rig.EventuallyNil(c.t, func() error { return f.d.Pixels().Sub(top.Add(f.shown.Min)).Differs(c.Pixels().Sub(top)) })
	}
}

// aboveToast is the rows of the screen that a passing notice leaves clear.
const aboveToast = 440

// pressTool presses the toolbar's nth button to the left of View.
func (f *firefox) pressTool(nth int) {
	f.d.Tap(rig.KeyControl, rig.KeyAlt, rig.KeyShift, codeM)
	for range nth {
		f.d.Tap(rig.KeyShift, codeTab)
	}
	f.d.Tap(codeEnter)
}

// saveOffer saves the first offer.
func (f *firefox) saveOffer() {
	f.pressTool(2)
	for _, code := range []byte{codeTab, codeTab, codeTab, codeEnter} {
		f.d.Tap(code)
	}
}

func TestFirefoxCarriesClipboardSoundAndFiles(t *testing.T) {
	t.Parallel()
	c, host := shareSound(t)
	mine, speakers := rig.TempDir(t), rig.StartSpeakers(t)
	c.command("files", "offer", makeFile(t, filepath.Join(mine, "file.bin"), 3<<20+1))
	f := startFirefox(t, c.link, speakers.Env())
	f.follows(c, aboveToast)
	c.sharesClipboard(f.d)

	f.pressTool(3)
	host.Play(rig.Tone(440, 1000, 60))
	waitForTone(t, speakers.Record())

	f.saveOffer()
	waitContents(t, f.downloads, contents(mine))
}

func TestFirefoxShowsAndControls(t *testing.T) {
	t.Parallel()
	c := &clicks{computer: share(t, "--control", "--unattended")}
	f := startFirefox(t, c.link)
	f.follows(c.computer, 480)
	d, shown := f.d, f.shown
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
