package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/jezek/xgb/xproto"

	"porthole/build/rig"
)

const (
	keyV       = 55
	pngTarget  = "image/png"
	textTarget = "UTF8_STRING"
)

// noisePNG is too big for one X request or one record.
func noisePNG(t testing.TB, seed byte) ([]byte, rig.Picture) {
	picture := image.NewNRGBA(image.Rect(0, 0, 500, 400))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(picture.Pix)
	for i := 3; i < len(picture.Pix); i += 4 {
		picture.Pix[i] = 255
	}
	var file bytes.Buffer
	rig.Check(t, "encoding", png.Encode(&file, picture))
	return file.Bytes(), rig.PictureOf(picture)
}

func waitClipboard(t testing.TB, d *rig.Display, want string) {
	t.Helper()
	rig.EventuallyNil(t, func() error {
		if got := d.Paste(textTarget); got != want {
			return fmt.Errorf("the clipboard holds %d bytes, %.60q; want %d, %.60q", len(got), got, len(want), want)
		}
		return nil
	})
}

func waitClipboardPicture(t testing.TB, d *rig.Display, want rig.Picture) {
	t.Helper()
	rig.EventuallyNil(t, func() error {
		got, err := rig.DecodePNG([]byte(d.Paste(pngTarget)))
		if err != nil {
			return err
		}
		return got.Differs(want)
	})
}

// pasteKeys counts the presses of V that the host's window has had.
func (c *computer) pasteKeys() (count int) {
	for _, event := range c.window.Events(rig.KeyDown) {
		if event.Code == keyV {
			count++
		}
	}
	return count
}

// pastes presses Ctrl+V at the viewer's, and waits for the key on the host.
func (c *computer) pastes(from *rig.Display) {
	c.t.Helper()
	before := c.pasteKeys()
	from.Tap(rig.KeyControl, keyV)
	rig.Eventually(c.t, "V on the host", func() bool { return c.pasteKeys() > before })
}

// sharesClipboard copies and pastes text and a picture both ways, with a browser that shows on d and is in control.
func (c *computer) sharesClipboard(d *rig.Display) {
	t := c.t
	t.Helper()
	long := strings.Repeat("naïve 文字 🙂\n", 40_000)
	d.Copy(textTarget, "to the host: "+long)
	c.pastes(d)
	if c.Paste(textTarget) != "to the host: "+long {
		t.Fatal("the key came before the text")
	}
	copyOnHost := func(target, content string) xproto.Window {
		before, owner := d.ClipboardOwner(), c.Copy(target, content)
		rig.Eventually(t, "the browser to take the clipboard", func() bool {
			d.Tap(rig.KeyA) // Unless permitted, a page writes the clipboard only soon after a key or a click.
			return rig.Within(time.Second, func() bool { return d.ClipboardOwner() != before })
		})
		return owner
	}
	copyOnHost(textTarget, "from the host: "+long)
	waitClipboard(t, d, "from the host: "+long)

	file, picture := noisePNG(t, 1)
	d.Copy(pngTarget, string(file))
	c.pastes(d)
	waitClipboardPicture(t, c.Display, picture)
	file, picture = noisePNG(t, 2)
	owner := copyOnHost(pngTarget, string(file))
	waitClipboardPicture(t, d, picture)

	// Pasting the host's own copy leaves it with its owner, who may have richer forms of it.
	c.pastes(d)
	if c.ClipboardOwner() != owner {
		t.Error("the host's own picture was sent back to it")
	}
}

// countCopies counts in the page's `copies` what the host makes it write to the clipboard.
func (v *visitor) countCopies() {
	rig.Eval[int](v.Browser, `{
		const write = navigator.clipboard.writeText.bind(navigator.clipboard);
		navigator.clipboard.writeText = (text) => (copies.push(text), write(text));
		window.copies = []; 0 }`)
}

func (v *visitor) copies() string { return rig.Eval[string](v.Browser, `copies.join()`) }

// getsCopies waits until the host's copies reach the viewer, and returns the last. One made in the moment that
// the viewer joins counts as older than the session.
func (v *visitor) getsCopies(c *computer) (text string) {
	v.t.Helper()
	v.mayUseClipboard()
	rig.Eventually(v.t, "a copy to reach the viewer", func() bool {
		text += "copy "
		c.Copy(textTarget, text)
		return rig.Within(rig.Patience/6, func() bool { return v.Display.Paste(textTarget) == text })
	})
	return text
}

func TestCopyAndPasteCrossBothWays(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	v := visit(t, c.link)
	v.waitPage("input", "live")
	c.sharesClipboard(v.Display)

	tooLarge := strings.Repeat("x", 16<<20+1)
	v.Display.Copy(textTarget, tooLarge)
	var before int
	// Chromium gives the clipboard's owner a second, and then pastes nothing.
	rig.Eventually(t, "the refusal", func() bool {
		before = c.pasteKeys()
		v.Display.Tap(rig.KeyControl, keyV)
		refused := func() bool { return strings.Contains(v.Text(), "16 MiB") }
		return rig.Within(rig.Patience, func() bool { return refused() || c.pasteKeys() > before }) && refused()
	})
	v.controls(c, image.Pt(50, 50))
	if c.pasteKeys() != before {
		t.Error("a refused paste pasted what the host held")
	}
}

func TestAClipboardManagersEchoIsNoSecondCopy(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	c.Copy(textTarget, "from before the session")
	v := visit(t, c.link)
	v.countCopies()
	v.mayUseClipboard()
	v.controls(c, image.Pt(50, 50))
	time.Sleep(1100 * time.Millisecond) // Straight after the viewer's key, the same text again would count as their copy.
	for _, text := range []string{"from before the session", "once", "once", "once", "next"} {
		c.Copy(textTarget, text)
		time.Sleep(200 * time.Millisecond) // A manager takes a moment.
		if text == "once" {
			waitClipboard(t, v.Display, text)
		}
	}
	waitClipboard(t, v.Display, "next")
	if got := v.copies(); got != "once,next" {
		t.Errorf("the viewer got %q", got)
	}
}

func TestALinkCopiedForSomebodyElseStaysOnTheHost(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	v := visit(t, c.link)
	v.controls(c, image.Pt(50, 50))
	v.getsCopies(c)
	v.countCopies()
	c.Copy(textTarget, "Keep this: "+c.command("link", "create", "--control", "--unattended"))
	rig.Never(t, time.Second, "the link at the viewer", func() bool { return v.copies() != "" })
	c.Copy(textTarget, "next")
	waitClipboard(t, v.Display, "next")
}

func TestOneViewersClipboardNeverReachesAnother(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	first := visit(t, c.link)
	first.waitPage("input", "live")
	second := visit(t, c.link)
	second.waitPage("state", "connected")
	second.countCopies()
	first.mayUseClipboard()
	second.mayUseClipboard()

	first.Display.Copy(textTarget, "only copied")
	first.controls(c, image.Pt(50, 50))
	second.Display.Copy(textTarget, "from a viewer who may only watch")
	second.Display.Tap(rig.KeyControl, keyV)
	rig.Never(t, 300*time.Millisecond, "an unpasted or forbidden copy on the host", func() bool { return c.ClipboardOwner() != 0 })
	c.Copy(textTarget, "for the one in control")
	waitClipboard(t, first.Display, "for the one in control")
	first.Display.Copy(textTarget, "private")
	c.pastes(first.Display)
	waitClipboard(t, c.Display, "private")

	c.decide("control", 1)
	second.controls(c, image.Pt(60, 60))
	c.Copy(textTarget, "private") // a manager's late echo
	second.controls(c, image.Pt(70, 70))
	c.Copy(textTarget, "public")
	waitClipboard(t, second.Display, "public")
	if got := second.copies(); got != "public" {
		t.Errorf("the second viewer got %q", got)
	}
}

func TestACopyCrossesALinkThatThePictureFills(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	link := rig.StartProxy(t, c.address())
	link.SetShape(rig.Shape{BitsPerSecond: 2e6, RoundTrip: 40 * time.Millisecond})
	v := visit(t, link.Via(c.link))
	v.controls(c, image.Pt(50, 50))
	v.getsCopies(c)
	v.countCopies()
	noise, random, text := rig.NewPicture(image.Pt(640, 480)), rand.NewChaCha8([32]byte{}), strings.Repeat("0123456789", 3000)
	frames := 0
	rig.Eventually(t, "the copy", func() bool {
		_, _ = random.Read(noise.Pix)
		c.Paint(image.Point{}, noise)
		if frames++; frames == 10 {
			c.Copy(textTarget, text)
		}
		return v.copies() == text
	})
}

func TestALinkCopiedInTheTrayDoesNotGoToTheViewerInControl(t *testing.T) {
	t.Parallel()
	c := newComputer(t, 640, 480)
	app := startTrayApp(c, rig.StartBus(t, c.Display))
	app.click("Allow control")
	v := visit(t, c.command("link", "create", "--control", "--unattended"))
	v.waitPage("input", "live")
	v.Display.Click(v.area().Min.Add(image.Pt(20, 400)))
	harmless := v.getsCopies(c)

	app.click("Copy link")
	waitClipboard(t, c.Display, app.link)
	rig.Never(t, time.Second, "the link to reach the viewer", func() bool { return v.Display.Paste(textTarget) != harmless })
}

// mayUseClipboard lets the page read it, and write it at any time: otherwise it may only within 5 s of a key or click.
func (v *visitor) mayUseClipboard() {
	rig.Call(v.Browser, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: "granted"})
}

func TestShiftInsertPastesIntoATerminalButOnlyTheMenuTakesTheHostsSelection(t *testing.T) {
	t.Parallel()
	const keyInsert = 118
	c := share(t, "--control", "--unattended")
	v := visit(t, c.link)
	v.controls(c, image.Pt(20, 20))
	p := &typist{visitor: v, terminal: c.OpenTerminal()}
	v.Display.Copy(textTarget, "ls 你好")
	v.Display.Tap(rig.KeyShift, keyInsert)
	p.expect("ls 你好")

	selecting := c.Command("xclip", "-quiet", "-selection", "primary")
	selecting.Stdin = strings.NewReader("selected")
	rig.Start(t, selecting)
	rig.Eventually(t, "the host's own selection", func() bool {
		text, _ := c.Command("xclip", "-out", "-selection", "primary").Output()
		return string(text) == "selected"
	})
	v.Display.Tap(rig.KeyShift, keyInsert)
	p.expect("selected")

	// The menu promises the viewer's own text.
	v.mayUseClipboard()
	v.choose("keys", "Paste into a terminal")
	p.expect("ls 你好")
}

func TestTheKeysMenuPastesIntoProgramsAndTerminals(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	v := visit(t, c.link)
	v.controls(c, image.Pt(20, 20))
	v.mayUseClipboard()
	v.Display.Copy(textTarget, "a note")
	v.choose("keys", "Paste from this device")
	rig.Eventually(t, "V on the host", func() bool { return c.pasteKeys() == 1 })
	waitClipboard(t, c.Display, "a note")

	p := &typist{visitor: v, terminal: c.OpenTerminal()}
	v.Display.Copy(textTarget, "ls 你好")
	v.choose("keys", "Paste into a terminal")
	p.expect("ls 你好")

	// A paste key that gets no paste event, as one made by a script, is still awaited when the menu's paste comes.
	v.Display.Copy(textTarget, "again")
	rig.Eval[any](v.Browser, `dispatchEvent(new KeyboardEvent('keydown', {code: 'Insert', key: 'Insert', shiftKey: true})); document.getElementById('paste-terminal').click()`)
	rig.Eventually(t, "the menu's paste", func() bool { return strings.HasSuffix(p.terminal.Text(), "again") })
}

func TestAPasteThatTheOwnersPauseDroppedIsSentAgain(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	v := visit(t, c.link)
	v.controls(c, image.Pt(20, 20))
	v.mayUseClipboard()
	v.Display.Copy(textTarget, "a note")
	v.pausedBy(func() { c.Tap(rig.KeyShift) })
	v.choose("keys", "Paste from this device")
	v.waitPage("input", "live")
	v.choose("keys", "Paste from this device")
	waitClipboard(t, c.Display, "a note")
}

func TestTheHostsOwnCopyKeepsItsOwnerThroughAPause(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	v := visit(t, c.link)
	v.controls(c, image.Pt(20, 20))
	v.getsCopies(c)
	owner := c.ClipboardOwner()
	v.pausedBy(func() { c.Tap(rig.KeyShift) })
	v.waitPage("input", "live")
	c.pastes(v.Display)
	if c.ClipboardOwner() != owner {
		t.Error("the host's own text was sent back to it")
	}
}

func TestCopyItHereWaitsForAUserWhoIsInAnotherWindow(t *testing.T) {
	t.Parallel()
	c := share(t, "--control", "--unattended")
	v := visit(t, c.link)
	v.controls(c, image.Pt(20, 20))
	other := v.NewTab()
	rig.Call(other, page.BringToFront, cdp.Empty{})
	v.WaitFor("!document.hasFocus()")
	c.Copy(textTarget, "copied meanwhile")
	v.WaitText("Copy it here")
	rig.Never(t, 10*time.Second, "the offer to go unseen", func() bool { return !strings.Contains(v.Text(), "Copy it here") })

	v.withClockStopped() // or the offer would go
	other.Close()
	v.WaitFor("document.hasFocus()")
	v.clickOn("document.querySelector('#toast button')")
	waitClipboard(t, v.Display, "copied meanwhile")
}
