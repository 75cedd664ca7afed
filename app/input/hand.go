package input

import (
	"context"
	"image"
	"sync/atomic"

	"porthole/pipeline/wake"
)

// Hand is one viewer's use of the Gate. It does nothing until allowed.
// Only Allow and Live may be called concurrently with other methods.
type Hand struct {
	gate    *Gate
	allowed atomic.Bool
	used    bool
	keys    map[string]hostKey // by Key.Code
	buttons [buttonCount]bool
	asked   uint8 // the buttons that the viewer last had down, pressed here or not
}

// NewHand returns a Hand, which must be closed.
func (g *Gate) NewHand() *Hand { return &Hand{gate: g, keys: map[string]hostKey{}} }

// Allow gives or takes the viewer's permission, at once, even in the middle of a text.
func (h *Hand) Allow(control bool) { h.allowed.Store(control) }

// Live reports whether this viewer's input gets through now.
func (h *Hand) Live() bool { return h.allowed.Load() && h.gate.Live() }

func (h *Hand) act(call func(injector) error) bool {
	return h.allowed.Load() && h.gate.use(false, func(in injector) error {
		h.used = true
		return call(in)
	})
}

// Press holds a key down. Pressing it again is how it repeats: the host never repeats a key by
// itself, so a release that the network delays adds no characters.
func (h *Hand) Press(ctx context.Context, key Key) {
	if _, known := keyTable[key.Code]; !known {
		if key.Char != 0 {
			h.Type(ctx, []rune{key.Char})
		}
		return
	}
	h.Release(key.Code)
	if key.Char != 0 && h.prepare(ctx, []rune{key.Char}) == 0 {
		return
	}
	h.act(func(in injector) error {
		pressed, err := in.Press(key)
		if pressed != 0 {
			h.keys[key.Code] = pressed
		}
		return err
	})
}

// Release lets go of a key, if this Hand holds it.
func (h *Hand) Release(code string) {
	if pressed, ok := h.keys[code]; ok {
		delete(h.keys, code)
		h.gate.use(true, func(in injector) error { return in.Release(pressed) })
	}
}

// prepare returns how many characters can now be pressed; none if input has been cut off.
func (h *Hand) prepare(ctx context.Context, text []rune) (ready int) {
	for ready == 0 {
		wait := reopenDelay
		ok := h.act(func(in injector) (err error) {
			ready, wait, err = in.Prepare(text)
			return err
		})
		if !ok || !wake.After(ctx, wait) {
			return 0
		}
	}
	return ready
}

// Type types a text. If input is cut off on the way, the rest is dropped.
func (h *Hand) Type(ctx context.Context, text []rune) {
	for len(text) > 0 {
		ready := h.prepare(ctx, text)
		if ready == 0 {
			return
		}
		for _, char := range text[:ready] {
			if ctx.Err() != nil || !h.act(func(in injector) error { return tap(in, char) }) {
				return
			}
		}
		text = text[ready:]
	}
}

func tap(in injector, char rune) error {
	pressed, err := in.Press(Key{Char: char})
	if pressed == 0 || err != nil {
		return err
	}
	return in.Release(pressed)
}

// Point moves the pointer, then sets the buttons, of which each has its bit.
// A button that went down during a hold is not pressed when the hold ends.
func (h *Hand) Point(at image.Point, buttons uint8) {
	h.act(func(in injector) error { return in.Move(at) })
	for b := range buttonCount {
		switch bit := uint8(1) << b; {
		case buttons&bit == 0:
			h.releaseButton(b)
		case h.asked&bit == 0:
			h.buttons[b] = h.act(func(in injector) error { return in.Button(b, true) })
		}
	}
	h.asked = buttons
}

func (h *Hand) releaseButton(b Button) {
	if h.buttons[b] {
		h.buttons[b] = false
		h.gate.use(true, func(in injector) error { return in.Button(b, false) })
	}
}

// Scroll scrolls right and down by pixels.
func (h *Hand) Scroll(by image.Point) {
	h.act(func(in injector) error { return in.Scroll(by) })
}

// LetGo releases every key and button that this Hand holds.
func (h *Hand) LetGo() {
	for code := range h.keys {
		h.Release(code)
	}
	for b := range buttonCount {
		h.releaseButton(b)
	}
}

// Close lets go, and releases the main buttons and the modifiers too, in case a program missed a release.
// A Hand that never made any input makes none now.
func (h *Hand) Close() {
	h.Allow(false)
	h.LetGo()
	if h.used {
		h.gate.use(true, injector.Reset)
	}
}
