package e2e

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"porthole/build/rig"
)

// waylandComputer is a computer whose desktop is a compositor with one window. It has no X display.
type waylandComputer struct {
	*computer
	desktop *rig.Compositor
	surface *rig.Surface
	seed    int
}

func newWaylandComputer(t testing.TB, desktop *rig.Compositor, env ...string) *waylandComputer {
	t.Helper()
	return &waylandComputer{
		computer: &computer{home: rig.NewHome(t, append(env, desktop.Env...)...), t: t},
		desktop:  desktop, surface: desktop.OpenSurface(),
	}
}

// shownTo changes the screen, and waits until the visitor sees exactly that.
func (c *waylandComputer) shownTo(v *visitor) {
	c.t.Helper()
	c.seed++
	c.surface.Paint(image.Point{}, rig.Pattern(c.surface.Pixels().Size, c.seed))
	c.surface.Paint(image.Pt(90, 50), rig.Pattern(image.Pt(40, 30), -c.seed))
	c.waitShown(v)
}

func (c *waylandComputer) waitShown(v *visitor) {
	c.t.Helper()
	rig.EventuallyNil(c.t, func() error {
		rig.Eval[any](v.Browser, `document.getElementById('host-pointer')?.style.setProperty('opacity', 0) ?? null`)
		return v.Display.Pixels().Sub(v.area()).Differs(c.surface.Pixels())
	})
}

// gets checks the presses that an act causes in a window. Their State is not compared.
func (c *waylandComputer) gets(window *rig.Surface, act func(), want ...rig.Event) {
	c.t.Helper()
	before := len(window.Events(want[0].Kind))
	act()
	rig.EventuallyNil(c.t, func() error {
		got := window.Events(want[0].Kind)[before:]
		if !slices.EqualFunc(got, want, func(a, b rig.Event) bool { return a.Code == b.Code && (a.Kind == rig.KeyDown || a.At == b.At) }) {
			return fmt.Errorf("the host's window got %v, want %v", got, want)
		}
		return nil
	})
	c.waitDown(0)
}

func (c *waylandComputer) waitDown(count int) {
	c.t.Helper()
	rig.EventuallyNil(c.t, func() error {
		if down := c.surface.Down(); len(down) != count {
			return fmt.Errorf("down on the host: %v; want %d", down, count)
		}
		return nil
	})
}

func (c *waylandComputer) waitStatus(words string) {
	c.t.Helper()
	rig.EventuallyNil(c.t, func() error {
		if status := c.command("status"); !strings.Contains(status, words) {
			return fmt.Errorf("the status lacks %q:\n%s", words, status)
		}
		return nil
	})
}

// obeys checks the corners, each button and each way of the wheel, and a shortcut.
func (c *waylandComputer) obeys(v *visitor) {
	c.t.Helper()
	v.waitPage("input", "live")
	rig.Eventually(c.t, "the picture", func() bool { return v.area().Size() == c.surface.Pixels().Size })
	last := c.surface.Pixels().Size.Sub(image.Pt(1, 1))
	for _, at := range []image.Point{{0, 0}, {last.X, 0}, {0, last.Y}, last, {201, 133}} {
		c.gets(c.surface, func() { v.Display.Click(v.area().Min.Add(at)) }, rig.Event{Kind: rig.ButtonDown, Code: 1, At: at})
	}
	for button := byte(2); button <= 7; button++ {
		c.gets(c.surface, func() {
			v.Display.Button(button, true)
			v.Display.Button(button, false)
		}, rig.Event{Kind: rig.ButtonDown, Code: button, At: image.Pt(201, 133)})
	}
	c.gets(c.surface, func() { v.Display.Tap(rig.KeyControl, rig.KeyA) }, rig.Event{Kind: rig.KeyDown, Code: rig.KeyControl}, rig.Event{Kind: rig.KeyDown, Code: rig.KeyA})
	const controlMask = 4
	if presses := c.surface.Events(rig.KeyDown); presses[len(presses)-1].State != controlMask {
		c.t.Errorf("Ctrl+A came as %v", presses[len(presses)-1])
	}
}

// stopsWhileHeld makes an emergency stop while the visitor holds a key and a button.
func (c *waylandComputer) stopsWhileHeld(v *visitor) {
	c.t.Helper()
	c.surface.WaitFocus(true)
	v.point(image.Pt(100, 100))
	v.Display.Button(1, true)
	c.waitDown(1)
	v.Display.Key(rig.KeyControl, true)
	c.waitDown(2)
	c.command("stop")
	c.waitDown(0)
	v.waitPage("reason", "stopped")
	v.letGo()
}

// takesText opens a terminal and types into it on French keys, then holds a key, then commits text as an input method does.
func (c *waylandComputer) takesText(v *visitor) {
	c.t.Helper()
	terminal, window := c.desktop.OpenTerminal(c.surface)
	p := &typist{visitor: v, terminal: terminal}
	v.useLayout("fr")
	const shift, altGr = rig.KeyShift, keyAltGr
	for _, chord := range [][]byte{{altGr, 19}, {altGr, 26}, {altGr, 13}, {altGr, 17}, {shift, 34}, {30}, {38}, {shift, 38}, {shift, 10}, {keyY}, {36}} {
		v.Display.Tap(chord...)
	}
	p.expect("@€{\\üqQ1y\n")
	v.key("keyDown", "a", "KeyA", 0)
	p.expect("a")
	rig.Never(c.t, time.Second, "the host to repeat a key", func() bool { return len(terminal.Text()) > p.read })
	v.key("keyUp", "a", "KeyA", 0)
	var text strings.Builder
	for i := range rune(100) {
		text.WriteRune('一' + i*7)
	}
	p.devtools("Input.insertText", fields{"text": text.String() + "👩‍🚀é"})
	p.expect(text.String() + "👩‍🚀é")
	window.Stop()
	c.surface.WaitFocus(true)
	v.point(image.Pt(5, 5)) // so that the window hides the pointer again
}

func TestSwayIsSeenControlledAndStopped(t *testing.T) {
	t.Parallel()
	sway := rig.StartSway(t, image.Pt(640, 480))
	c := newWaylandComputer(t, sway.Compositor, "XKB_DEFAULT_LAYOUT=de")
	c.serve("--control", "--unattended")
	v := visit(t, c.link)
	v.waitPage("input", "live")
	c.obeys(v)
	c.takesText(v)
	c.shownTo(v)
	c.stopsWhileHeld(v)
	rig.Eventually(t, "the virtual devices to go", func() bool { return !strings.Contains(sway.Command("-t", "get_inputs"), "virtual") })
}

func TestClicksLandOnSwaysScaledAndStaggeredMonitors(t *testing.T) {
	t.Parallel()
	sway := rig.StartSway(t, image.Pt(400, 300))
	c := newWaylandComputer(t, sway.Compositor)
	sway.Command("create_output")
	sway.Command("--", "output HEADLESS-1 position 0 0 scale 2; output HEADLESS-2 mode 160x120 position -160 50; focus output HEADLESS-2")
	left := sway.OpenSurface()
	c.serve("--control", "--unattended")
	v := visit(t, c.link)
	v.waitPage("input", "live")
	// The monitors are spaced by the larger scale: the left one starts 320 pixels left of the other, and 100 below.
	rig.Eventually(t, "both monitors", func() bool { return v.area().Size() == image.Pt(720, 300) })
	c.gets(left, func() { v.Display.Click(v.area().Min.Add(image.Pt(159, 219))) }, rig.Event{Kind: rig.ButtonDown, Code: 1, At: image.Pt(159, 119)})
	c.gets(c.surface, func() { v.Display.Click(v.area().Min.Add(image.Pt(719, 299))) }, rig.Event{Kind: rig.ButtonDown, Code: 1, At: image.Pt(199, 149)})
}
