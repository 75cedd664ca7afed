package encode

import (
	"image"

	"porthole/pipeline/frame"
)

// A kind of content decides its coder.
type kind uint8

const (
	// crisp is flat colour with sharp edges: text and widgets.
	crisp kind = iota
	// faint is nearly flat with a few soft steps: a shadow, a pale label, or a calm part of a photograph.
	faint
	// shaded has sharp edges on a ground that is not flat: text over a gradient.
	shaded
	photo
)

// classify judges r by how far its pixels are from their nearest neighbour, left or above.
// Letters jump from flat paper; gradients creep; photographs make steps of every size.
func classify(img *frame.Image, r image.Rectangle) kind {
	const creep, jump = 2, 24
	if r.Dx() < 2 || r.Dy() < 2 {
		return crisp
	}
	var total, tiny, medium, big int
	// An odd step does not fall in time with lines of text or dither.
	for y := r.Min.Y + 1; y < r.Max.Y; y += 1 + r.Dy()/24*2 {
		row := img.Row(y, r.Min.X, r.Max.X)
		above := img.Row(y-1, r.Min.X, r.Max.X)[:len(row)]
		total += len(row)
		if frame.Same(row, above) {
			continue
		}
		for x := 1; x < len(row); x++ {
			step := min(distance(row[x], row[x-1]), distance(row[x], above[x]))
			tiny += count(step > 0)
			medium += count(step > creep)
			big += count(step > jump)
		}
	}
	tiny, medium = tiny-medium, medium-big
	switch {
	case tiny+medium+big > total*3/4 && medium+big > total/2:
		return photo // noise, foliage: no paper anywhere
	case big*3 >= medium && big*2 >= tiny, tiny+medium < total/64:
		return crisp
	case big*3 >= medium*2 && big > total/100:
		return shaded
	case tiny+medium < total/8:
		return faint
	}
	return photo
}

// distance is 0 for equal colours, and otherwise their difference in green, at least 1.
func distance(a, b uint32) int {
	d := int(a>>8&255) - int(b>>8&255)
	return max(d, -d, count(a != b))
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
