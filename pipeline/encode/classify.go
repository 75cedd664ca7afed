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
	// calm has no edges and next to no steps: blank paper, or the sky in a film.
	calm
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
		return calm
	}
	var total, tiny, medium, big, edges int
	// An odd step does not fall in time with lines of text or dither.
	for y := r.Min.Y + 1; y < r.Max.Y; y += 1 + r.Dy()/24*2 {
		row := img.Row(y, r.Min.X, r.Max.X)
		above := img.Row(y-1, r.Min.X, r.Max.X)[:len(row)]
		total += len(row)
		if frame.Same(row, above) && frame.Same(row[1:], row[:len(row)-1]) {
			continue
		}
		for x := 1; x < len(row); x++ {
			across, down := distance(row[x], row[x-1]), distance(row[x], above[x])
			step := min(across, down)
			edges += count(max(across, down) > 4*jump)
			tiny += count(step > 0)
			medium += count(step > creep)
			big += count(step > jump)
		}
	}
	tiny, medium = tiny-medium, medium-big
	switch {
	case tiny+medium+big > total*3/4 && medium+big > total/2:
		return photo // noise, foliage: no paper anywhere
	case tiny+medium+big < total/64 && edges == 0:
		return calm
	case big*3 >= medium && big*2 >= tiny, tiny+medium < total/32 && edges > 0:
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
