package input

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"porthole/app/input/x11"
	"porthole/app/input/xkb"
	"porthole/build/rig"
)

// askGnome arms a Gate, which has the desktop ask the owner in front of the returned window.
func askGnome(t *testing.T, gnome *rig.Gnome) (*rig.Surface, *Gate, *Hand) {
	t.Helper()
	gnome.Enter(t)
	window := gnome.OpenSurface()
	window.WaitFocus(true)
	gate := NewGate(Options{})
	run(t, gate)
	_ = gate.Arm() // it fails until the owner has answered
	hand := gate.NewHand()
	hand.Allow(true)
	return window, gate, hand
}

func TestOnGnomeCapsLockAndFourthLevelsChangeNoCharacter(t *testing.T) {
	const keyCapsLock = 66
	gnome := rig.StartGnome(t, image.Pt(640, 480))
	window, gate, hand := askGnome(t, gnome)
	gnome.Answer(window, rig.InteractionSwitch, rig.ShareButton)
	rig.Eventually(t, "live input", gate.Live)
	terminal, _ := gnome.OpenTerminal(window)
	var want string
	expect := func(more string) {
		t.Helper()
		want += more
		rig.Within(rig.Patience, func() bool { return len(terminal.Text()) >= len(want) })
		if got := terminal.Text(); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	for _, owners := range []string{"A", "a"} {
		gnome.Tap(keyCapsLock)
		gnome.Tap(rig.KeyA)
		expect(owners)
		hand.Press(t.Context(), Key{Code: "ShiftLeft"})
		hand.Press(t.Context(), Key{Code: "KeyH", Char: 'H'})
		hand.LetGo()
		hand.Type(t.Context(), []rune("ello 1!¦é文\n"))
		expect("Hello 1!¦é文\n")
	}
}

func TestMuttersChordsTypeTheCharacterInEveryLayoutThatTheyReach(t *testing.T) {
	for _, c := range []struct {
		layouts string
		char    rune
		locked  x11.Mods
		want    []x11.Keysym
	}{
		{"gb+us:2", '<', 0, []x11.Keysym{symShift, ','}}, // mutter would find it on the fourth level of Z, and type z
		{"de+us:2", 'y', x11.Lock, []x11.Keysym{symShift, 'y'}},
		{"de+us:2", '@', x11.Lock, []x11.Keysym{'@'}},
		{"de", '®', 0, []x11.Keysym{symShift, '¶'}},
		{"us+ru:2", 'ф', x11.Lock, []x11.Keysym{symShift, 0x6c6}},
		{"fr", 'é', 0, []x11.Keysym{'é'}},
		{"fr", 'é', x11.Lock, nil}, // every key would give É
		{"us", '文', 0, nil},
	} {
		keymap, err := xkb.Compile(`xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
			xkb_compat { include "complete" }; xkb_symbols { include "pc+` + c.layouts + `" }; };`)
		rig.Check(t, "compiling "+c.layouts, err)
		if got := chordFor(keymap, c.char, c.locked); !slices.Equal(got, c.want) {
			t.Errorf("%c on %s with locks %d: got %#x, want %#x", c.char, c.layouts, c.locked, got, c.want)
		}
		keymap.Close()
	}
}

func TestOnGnomeANewScaleAsksAgainAndThePointerStillLands(t *testing.T) {
	gnome := rig.StartGnome(t, image.Pt(1920, 1200), rig.FractionalScaling)
	window, gate, hand := askGnome(t, gnome)
	for _, scale := range []int{1, 2} {
		if scale > 1 {
			gnome.Rescale(float64(scale))
		}
		gnome.Answer(window, rig.InteractionSwitch, rig.ShareButton)
		rig.Eventually(t, "live input", gate.Live)
		for _, pixel := range []image.Point{{100, 60}, {1919, 1199}, {1000, 4}} {
			hand.Point(pixel, 0)
			rig.EventuallyNil(t, func() error {
				if moves := window.Events(rig.Motion); moves[len(moves)-1].At != pixel.Div(scale) {
					return fmt.Errorf("at scale %d, %v landed at %v", scale, pixel, moves[len(moves)-1].At)
				}
				return nil
			})
		}
	}
}
