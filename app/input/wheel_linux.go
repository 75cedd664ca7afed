package input

import "image"

// notch is the scrolling, in pixels, that one click of a wheel stands for.
const notch = 120

// maxClicks bounds the wheel clicks of one call, all of which Close has to wait for.
const maxClicks = 32

// wheels gather pixels of scrolling into clicks.
type wheels struct{ x, y wheel }

func (w *wheels) turn(by image.Point) image.Point { return image.Pt(w.x.turn(by.X), w.y.turn(by.Y)) }

type wheel struct{ owed, heading int }

// turn clicks at half a notch, so that a short stroke does something and the error never grows.
func (w *wheel) turn(by int) (clicks int) {
	if by == 0 {
		return 0
	}
	sign := 1
	if by < 0 {
		sign = -1
	}
	if sign != w.heading {
		*w = wheel{heading: sign}
	}
	w.owed += by * sign
	clicks = (w.owed + notch/2) / notch
	w.owed -= clicks * notch
	return min(clicks, maxClicks) * sign
}
