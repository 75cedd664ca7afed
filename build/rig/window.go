package rig

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// EventKind says what an Event is.
type EventKind string

// The kinds of input that a Window records. Turning the wheel is a press of button 4 to 7.
const (
	KeyDown    EventKind = "key down"
	KeyUp      EventKind = "key up"
	ButtonDown EventKind = "button down"
	ButtonUp   EventKind = "button up"
	Motion     EventKind = "motion"
)

// Event is one piece of input as a program on the display gets it.
type Event struct {
	Kind  EventKind
	Code  byte        // the key's code or the button's number
	At    image.Point // the pointer, on the screen
	State uint16      // the modifiers and buttons before the event, as xproto.KeyButMask… bits
}

// Window is a white window that has the keyboard and records its input.
type Window struct {
	ID xproto.Window

	t      T
	conn   *xgb.Conn
	marks  chan struct{}
	mu     sync.Mutex
	events []Event
}

// OpenWindow opens a window over the given area.
func (d *Display) OpenWindow(area image.Rectangle) *Window {
	d.t.Helper()
	w := &Window{t: d.t, marks: make(chan struct{}, 1)}
	w.conn = d.Connect(w.record)
	w.ID = xproto.Window(NewID(d.t, w.conn))
	const white, input = 0xffffff, xproto.EventMaskKeyPress | xproto.EventMaskKeyRelease |
		xproto.EventMaskButtonPress | xproto.EventMaskButtonRelease | xproto.EventMaskPointerMotion
	xproto.CreateWindow(w.conn, 24, w.ID, d.Root, int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()), 0,
		xproto.WindowClassInputOutput, 0, xproto.CwBackPixel|xproto.CwOverrideRedirect|xproto.CwEventMask, []uint32{white, 1, input})
	xproto.MapWindow(w.conn, w.ID)
	Check(d.t, "focusing a window", xproto.SetInputFocusChecked(w.conn, xproto.InputFocusParent, w.ID, 0).Check())
	return w
}

// Events is the input of the given kinds, or of all kinds, that the server has delivered up to now.
func (w *Window) Events(kinds ...EventKind) []Event {
	w.t.Helper()
	// A message to ourselves comes behind all events that are still on their way.
	mark := xproto.ClientMessageEvent{Format: 8, Window: w.ID, Data: xproto.ClientMessageDataUnionData8New(make([]byte, 20))}
	Check(w.t, "reaching the window", xproto.SendEventChecked(w.conn, false, w.ID, 0, string(mark.Bytes())).Check())
	<-w.marks
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.events), func(e Event) bool { return len(kinds) > 0 && !slices.Contains(kinds, e.Kind) })
}

func (w *Window) record(event xgb.Event) {
	add := func(kind EventKind, code byte, x, y int16, state uint16) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, Event{Kind: kind, Code: code, At: image.Pt(int(x), int(y)), State: state})
	}
	switch e := event.(type) {
	case xproto.KeyPressEvent:
		add(KeyDown, byte(e.Detail), e.RootX, e.RootY, e.State)
	case xproto.KeyReleaseEvent:
		add(KeyUp, byte(e.Detail), e.RootX, e.RootY, e.State)
	case xproto.ButtonPressEvent:
		add(ButtonDown, byte(e.Detail), e.RootX, e.RootY, e.State)
	case xproto.ButtonReleaseEvent:
		add(ButtonUp, byte(e.Detail), e.RootX, e.RootY, e.State)
	case xproto.MotionNotifyEvent:
		add(Motion, 0, e.RootX, e.RootY, e.State)
	case xproto.ClientMessageEvent:
		w.marks <- struct{}{}
	}
}

// Terminal is an xterm that has the keyboard. It shows what text a real program makes of the keys,
// with the layout, dead keys and Caps Lock taken into account.
type Terminal struct{ path string }

// OpenTerminal opens a terminal in the top left corner.
func (d *Display) OpenTerminal() *Terminal {
	d.t.Helper()
	dir := TempDir(d.t)
	cmd := d.Command("xterm", "-u8", "-geometry", "80x24+0+0", "-e", "sh", "-c",
		`stty -icanon -isig -ixon; echo "$WINDOWID" >window; exec cat >typed`)
	cmd.Dir = dir
	Start(d.t, cmd)
	Eventually(d.t, "the terminal to take the keyboard", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "window"))
		id, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 32)
		return err == nil && xproto.SetInputFocusChecked(d.Conn, xproto.InputFocusParent, xproto.Window(id), 0).Check() == nil
	})
	return &Terminal{path: filepath.Join(dir, "typed")}
}

// Text is all that was typed, unedited: Backspace is a character of its own.
func (t *Terminal) Text() string {
	text, _ := os.ReadFile(t.path)
	return string(text)
}
