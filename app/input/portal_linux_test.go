package input

import (
	"fmt"
	"image"
	"testing"

	"porthole/build/rig"
)

func TestOnGnomeANewScaleAsksAgainAndThePointerStillLands(t *testing.T) {
	gnome := rig.StartGnome(t, image.Pt(1920, 1200), rig.FractionalScaling)
	gnome.Enter(t)
	window := gnome.OpenSurface()
	window.WaitFocus(true)
	gate := NewGate(Options{})
	ended := make(chan error)
	go func() { ended <- gate.Run(t.Context()) }()
	t.Cleanup(func() { rig.Check(t, "running the gate", <-ended) })
	_ = gate.Arm() // it fails until the owner has answered
	hand := gate.NewHand()
	hand.Allow(true)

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
