// Package e2e tests Porthole's programs from outside, as their users meet them: on a real X server, in a real browser.
package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"porthole/build/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// computer is the owner's side: a desktop with one window, and an installation of Porthole.
type computer struct {
	*rig.Display
	window *rig.Window
	home   *rig.Home
	agent  *rig.Process
	link   string

	t      testing.TB
	paints uint64
}

// newComputer has Porthole installed but not running.
func newComputer(t testing.TB, width, height int) *computer {
	t.Helper()
	c := &computer{Display: rig.StartDisplay(t, width, height), t: t}
	c.window = c.OpenWindow(image.Rect(0, 0, width, height))
	c.home = rig.NewHome(t, c.Env())
	return c
}

// share is a small computer that runs `porthole serve` with the flags.
func share(t testing.TB, flags ...string) *computer {
	t.Helper()
	c := newComputer(t, 640, 480)
	c.serve(flags...)
	return c
}

// serve starts `porthole serve`. Unless the flags say otherwise, it listens on a free port.
func (c *computer) serve(flags ...string) {
	c.t.Helper()
	if !slices.Contains(flags, "--listen") && !slices.Contains(flags, "--relay") {
		flags = append(flags, "--listen", rig.FreeAddress(c.t))
	}
	c.agent = c.home.Start("porthole", append([]string{"serve"}, flags...)...)
	c.link = c.agent.FirstLine()
}

// configure writes the settings file.
func (c *computer) configure(settings string) {
	c.t.Helper()
	rig.Check(c.t, "making the settings' folder", os.MkdirAll(c.folder(), 0o700))
	rig.Check(c.t, "writing settings", os.WriteFile(filepath.Join(c.folder(), "settings.toml"), []byte(settings+"\n"), 0o600))
}

func (c *computer) folder() string { return filepath.Join(c.home.Dir, ".config", "porthole") }

// address is the host:port of the link.
func (c *computer) address() string {
	c.t.Helper()
	link, err := url.Parse(c.link)
	rig.Check(c.t, "reading the link", err)
	return link.Host
}

// command runs a porthole command that must succeed.
func (c *computer) command(args ...string) string {
	c.t.Helper()
	return strings.TrimSpace(c.home.Run("porthole", args...))
}

// snapshot is the part of `porthole status --json` that scripts rely on, spelled out here so that a renamed key fails.
type snapshot struct {
	Sent       uint64 `json:"sent"`
	Dropped    uint64 `json:"dropped"`
	Frames     uint64 `json:"frames"`
	Injection  bool   `json:"injection"`
	Stopped    bool   `json:"stopped"`
	Connection struct {
		Connected bool `json:"connected"`
	} `json:"connection"`
	Viewers []struct {
		ID      int  `json:"id"`
		Waiting bool `json:"waiting"`
		Control bool `json:"control"`
	} `json:"viewers"`
}

func (c *computer) status() (s snapshot) {
	c.t.Helper()
	rig.Check(c.t, "reading the status", json.Unmarshal([]byte(c.command("status", "--json")), &s))
	return s
}

// decide runs `porthole viewer VERB` for the nth viewer in the status, once it is there.
func (c *computer) decide(verb string, nth int) {
	c.t.Helper()
	rig.Eventually(c.t, "the viewer in the status", func() bool { return len(c.status().Viewers) > nth })
	c.command("viewer", verb, strconv.Itoa(c.status().Viewers[nth].ID))
}

// repaint covers the screen with a picture that it has not had before: flat blocks, and a patch of noise.
func (c *computer) repaint() {
	c.t.Helper()
	c.paints++
	random := rand.New(rand.NewPCG(c.paints, 0))
	colour := func() color.Color {
		bits := random.Uint32()
		return color.RGBA{R: byte(bits), G: byte(bits >> 8), B: byte(bits >> 16), A: 255}
	}
	p := rig.NewPicture(c.Pixels().Size)
	point := func() image.Point { return image.Pt(random.IntN(p.Size.X), random.IntN(p.Size.Y)) }
	p.Fill(p.Bounds(), colour())
	for range 12 {
		p.Fill(image.Rectangle{Min: point(), Max: point()}.Canon(), colour())
	}
	const side = 100
	corner := point()
	for i := range side * side {
		p.Set(corner.X+i%side, corner.Y+i/side, colour())
	}
	c.Paint(image.Point{}, p)
}

// waitAllReleased waits until no key or button is down.
func (c *computer) waitAllReleased() {
	c.t.Helper()
	rig.EventuallyNil(c.t, func() error {
		if keys, buttons := c.KeysDown(), c.ButtonsDown(); keys != nil || buttons != nil {
			return fmt.Errorf("keys %v and buttons %v are down on the host", keys, buttons)
		}
		return nil
	})
}

// visitor is the other side: a browser on a display of its own, with a real keyboard and pointer.
type visitor struct {
	*rig.Browser
	t testing.TB
}

// visit opens a link in a browser with room for a screen of 640×480 at 1:1.
func visit(t testing.TB, link string) *visitor {
	t.Helper()
	v := &visitor{Browser: rig.StartHeadedBrowser(t, 800, 640), t: t}
	v.Open(link)
	return v
}

// waitPage waits until the page's state, reason or input is the value.
func (v *visitor) waitPage(key, value string) {
	v.t.Helper()
	rig.EventuallyNil(v.t, func() error {
		if data := rig.Eval[map[string]string](v.Browser, "({...document.body?.dataset})"); data[key] != value {
			return fmt.Errorf("the page is %v and says %q; want %s %q", data, v.Text(), key, value)
		}
		return nil
	})
}

// pausedBy waits until the page has said that an act of the owner's paused its input. A slow test could miss the pause itself.
func (v *visitor) pausedBy(act func()) {
	v.t.Helper()
	rig.Eval[any](v.Browser, `window.inputs = [], new MutationObserver(changes => inputs.push(...changes.map(change => change.oldValue)))
		.observe(document.body, {attributeFilter: ['data-input'], attributeOldValue: true}), null`)
	act()
	v.WaitFor(`[...inputs, document.body.dataset.input].includes('local')`)
}

// area is where the host's screen is on the visitor's display. It waits for the first picture, which may come after input is live.
func (v *visitor) area() image.Rectangle {
	v.t.Helper()
	v.WaitFor(`document.getElementById('screen')?.hidden === false`)
	edges := rig.Eval[[4]int](v.Browser, `(r => [r.left, r.top, r.right, r.bottom].map(Math.round))(
		document.getElementById('screen')?.getBoundingClientRect() ?? new DOMRect())`)
	return image.Rect(edges[0], edges[1], edges[2], edges[3]).Intersect(v.Display.Pixels().Bounds())
}

// differs is nil if the visitor sees exactly the computer's screen.
func (v *visitor) differs(c *computer) error {
	v.t.Helper()
	// The host's pointer is drawn over the picture, and is not among the host's pixels.
	rig.Eval[any](v.Browser, `document.getElementById('host-pointer')?.style.setProperty('opacity', 0) ?? null`)
	return v.Display.Pixels().Sub(v.area()).Differs(c.Pixels())
}

// follows changes the computer's screen, and waits until the visitor sees exactly that.
func (v *visitor) follows(c *computer) {
	v.t.Helper()
	c.repaint()
	rig.EventuallyNil(v.t, func() error { return v.differs(c) })
}

// point moves the visitor's pointer over a pixel of the host's screen.
func (v *visitor) point(at image.Point) { v.Display.Move(v.area().Min.Add(at)) }

// controls checks that a click and a key at the visitor's reach the computer's window.
func (v *visitor) controls(c *computer, at image.Point) {
	v.t.Helper()
	v.waitPage("input", "live")
	// One at a time, since the visitor's window manager lets a key overtake a click.
	expect := func(want rig.Event, act func()) {
		v.t.Helper()
		before := len(c.window.Events(want.Kind))
		act()
		rig.EventuallyNil(v.t, func() error {
			if got := c.window.Events(want.Kind)[before:]; !slices.Equal(got, []rig.Event{want}) {
				return fmt.Errorf("the host's window got %v, want %v", got, want)
			}
			return nil
		})
	}
	expect(rig.Event{Kind: rig.ButtonDown, Code: 1, At: at}, func() { v.Display.Click(v.area().Min.Add(at)) })
	c.waitAllReleased()
	expect(rig.Event{Kind: rig.KeyDown, Code: rig.KeyA, At: at}, func() { v.Display.Tap(rig.KeyA) })
	c.waitAllReleased()
}

// holdDown presses a modifier and a button, and waits until both are down on the computer.
func (v *visitor) holdDown(c *computer) {
	v.t.Helper()
	v.waitPage("input", "live")
	v.point(image.Pt(100, 100))
	v.Display.Button(1, true)
	rig.Eventually(v.t, "a button to be down on the host", func() bool { return c.ButtonsDown() != nil })
	v.Display.Key(rig.KeyControl, true)
	rig.Eventually(v.t, "Ctrl and a button to be down on the host", func() bool {
		return slices.Contains(c.KeysDown(), rig.KeyControl) && slices.Contains(c.ButtonsDown(), 1)
	})
}

// letGo undoes holdDown.
func (v *visitor) letGo() {
	v.Display.Key(rig.KeyControl, false)
	v.Display.Button(1, false)
}
