package input

import (
	"context"
	"image"

	"porthole/app/input/x11"
)

// watchX11 counts all input but Porthole's as the owner's, other programs' XTEST input included:
// that is how on-screen keyboards and keyboard sharers work.
func watchX11(ctx context.Context, o observer) error {
	conn, err := x11.Dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	devices, err := conn.FakeDevices()
	if err != nil {
		return err
	}
	if err := clearLeftovers(conn, devices); err != nil {
		return err
	}
	listener, err := conn.Listen()
	if err != nil {
		return err
	}
	o.watching()
	down := map[byte]bool{}
	for {
		e, err := listener.Next()
		if err != nil {
			return err
		}
		switch e.Action {
		case x11.KeyRelease:
			delete(down, e.Detail)
		case x11.ButtonRelease:
		case x11.KeyPress:
			o.localInput()
			// The keyboard's state would include viewers' modifiers, so only keys seen here count.
			if down[e.Detail] = true; len(down) < 4 {
				continue
			}
			k, err := conn.Keyboard(x11.CoreKeyboard)
			if err != nil {
				return err
			}
			if isStopChord(k, down) {
				o.stopHotkey()
			}
		case x11.ButtonPress, x11.Motion:
			o.localInput()
		}
	}
}

// isStopChord reports whether the keys include Ctrl, Alt, Shift and Q. A layout with no Q has it where QWERTY does.
func isStopChord(k *x11.Keyboard, down map[byte]bool) bool {
	for _, modifier := range []string{"Control", "Alt", "Shift"} {
		left, right := modifier+"Left", modifier+"Right"
		held := down[keycodeAt(left)] || down[keycodeAt(right)]
		for key := range down {
			sym := k.Sym(key, 0, 0)
			held = held || sym == keyTable[left].sym || sym == keyTable[right].sym
		}
		if !held {
			return false
		}
	}
	if q, found := findChar(k, 'q', 0); found {
		return down[q.key]
	}
	return down[keycodeAt("KeyQ")]
}

// clearLeftovers releases what a killed agent held, which the server keeps down for ever, and returns its borrowed keys.
func clearLeftovers(conn *x11.Conn, devices x11.Devices) error {
	for device, release := range map[uint16]x11.Action{devices.Keyboard: x11.KeyRelease, devices.Pointer: x11.ButtonRelease} {
		down, err := conn.Down(device)
		if err != nil {
			return err
		}
		for _, detail := range down {
			conn.Fake(x11.Event{Action: release, Detail: detail}, image.Point{})
		}
	}
	bound, err := conn.NotedBindings()
	if err != nil {
		return err
	}
	return giveBack(conn, devices.Keyboard, bound)
}
