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
func classify(img *frame.Image, r image.Rectangle) kind { return judge(img, r, 12) }

// judge is classify on a sample of about so many rows.
func judge(img *frame.Image, r image.Rectangle, rows int) kind {
	const creep, jump = 2, 24
	if r.Dx() < 2 || r.Dy() < 2 {
		return calm
	}
	var total, tiny, medium, big, edges int
	// An odd step does not fall in time with lines of text or dither.
	step := r.Dy()/rows | 1
	for y := r.Min.Y + 1 + step/2; y < r.Max.Y; y += step {
		row := img.Row(y, r.Min.X, r.Max.X)
		above := img.Row(y-1, r.Min.X, r.Max.X)[:len(row)]
		total += len(row) / 2
		if frame.Same(row, above) && frame.Same(row[1:], row[:len(row)-1]) {
			continue
		}
		// Half of the pixels, in a different half of each row.
		for x := 1 + y&1; x < len(row); x += 2 {
			if (row[x]^row[x-1])|(row[x]^above[x]) == 0 {
				continue
			}
			across, down := distance(row[x], row[x-1]), distance(row[x], above[x])
			near := min(across, down)
			edges += count(max(across, down) > 4*jump)
			tiny += count(near > 0)
			medium += count(near > creep)
			big += count(near > jump)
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

// distance is the largest difference in any channel.
func distance(a, b uint32) int {
	red, green, blue := int(a>>16&255)-int(b>>16&255), int(a>>8&255)-int(b>>8&255), int(a&255)-int(b&255)
	return max(red, -red, green, -green, blue, -blue)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
