package e2e

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"testing"
	"time"

	"porthole/build/rig"
)

// filmFrame is a still, vivid picture under a grain that changes, so that any frame may be held against any other.
func filmFrame(size image.Point, n int) rig.Picture {
	p := rig.NewPicture(size)
	for y := range size.Y {
		for x := range size.X {
			grain := float64(uint32(x*7919+y*104729+n*31) * 2654435761 >> 30)
			wave := func(period float64) uint8 {
				return uint8(125 + 125*math.Sin(float64(x)/period)*math.Cos(float64(y+x/3)/(40-period)) + grain)
			}
			p.Set(x, y, color.RGBA{R: wave(11), G: wave(17), B: wave(26), A: 255})
		}
	}
	return p
}

// VP8 cannot say which colours it means, and Firefox overlooks what the page says of them.
func TestFilmOnASlowLinkKeepsItsColoursAndEndsExact(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(t testing.TB, link string) (*rig.Display, image.Rectangle){
		"Firefox": func(t testing.TB, link string) (*rig.Display, image.Rectangle) {
			f := startFirefox(t, link)
			return f.d, f.shown
		},
		"Chromium": func(t testing.TB, link string) (*rig.Display, image.Rectangle) {
			v := visit(t, link)
			v.waitPage("state", "connected")
			return v.Display, v.area()
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := share(t, "--control", "--unattended")
			wire := rig.StartProxy(t, c.address())
			d, area := open(t, wire.Via(c.link))
			shown := d.Pixels().Sub(area)
			c.repaint()
			rig.EventuallyNil(t, func() error { return shown.Differs(c.Pixels()) })

			wire.SetShape(rig.Shape{BitsPerSecond: 2e6, RoundTrip: 20 * time.Millisecond})
			frames := []rig.Picture{filmFrame(area.Size(), 0), filmFrame(area.Size(), 1), filmFrame(area.Size(), 2)}
			n := 0
			rig.EventuallyNil(t, func() error {
				const played, jpegBytes = 30, 12_000
				before := wire.BytesDown()
				for range played {
					n++
					c.Paint(image.Point{}, frames[n%len(frames)])
					time.Sleep(time.Second / 30)
				}
				bytes := (wire.BytesDown() - before) / played
				loss := math.Sqrt(shown.SquaredError(frames[0], frames[0].Bounds()) / float64(3*area.Dx()*area.Dy()))
				if bytes > jpegBytes/2 || loss > 5 {
					return fmt.Errorf("%d bytes a frame, and colours off by %.1f", bytes, loss)
				}
				return nil
			})
			wire.SetShape(rig.Shape{})
			rig.EventuallyNil(t, func() error { return shown.Differs(c.Pixels()) })
		})
	}
}
