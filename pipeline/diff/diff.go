// Package diff compares pictures exactly: what changed, and what only moved.
package diff

import (
	"image"

	"porthole/pipeline/frame"
)

// Rows are asked for this many before they are read.
const ahead = 2

// Match sets same[i] to whether the part parts[i] of a equals the part of b at that place plus shift. An empty part does not.
// Parts that follow each other on the same rows are read across, row by row, as memory is quickest read in order.
func Match(a, b *frame.Image, parts []image.Rectangle, shift image.Point, same []bool) {
	for start, end := 0, 0; start < len(parts); start = end {
		top, bottom, left := parts[start].Min.Y, parts[start].Max.Y, 0
		for ; end < len(parts) && parts[end].Min.Y == top && parts[end].Max.Y == bottom; end++ {
			if same[end] = !parts[end].Empty(); same[end] {
				left++
			}
		}
		for y := top; y < bottom && left > 0; y++ {
			p, q := a.Offset(0, y), b.Offset(shift.X, y+shift.Y)
			for i := start; i < end; i++ {
				if !same[i] {
					continue
				}
				r := &parts[i]
				a.Prefetch(r.Min.X, y+ahead, r.Dx())
				b.Prefetch(r.Min.X+shift.X, y+shift.Y+ahead, r.Dx())
				if !frame.Same(a.Pix[p+r.Min.X:p+r.Max.X], b.Pix[q+r.Min.X:q+r.Max.X]) {
					same[i] = false
					left--
				}
			}
		}
	}
}

// Equal reports whether the part r of a equals the part of b that lies at r plus shift.
func Equal(a, b *frame.Image, r image.Rectangle, shift image.Point) bool {
	return sameRows(a, b, r, shift) == r.Dy()
}

// sameRows counts the equal rows at the top of r.
func sameRows(a, b *frame.Image, r image.Rectangle, shift image.Point) int {
	i, j, w := a.Offset(r.Min.X, r.Min.Y), b.Offset(r.Min.X+shift.X, r.Min.Y+shift.Y), r.Dx()
	n := 0
	for ; n < r.Dy() && frame.Same(a.Pix[i:i+w], b.Pix[j:j+w]); n++ {
		i, j = i+a.Stride, j+b.Stride
	}
	return n
}

// Bounds returns the smallest rectangle inside r that holds every pixel where a differs from b at that place plus shift.
func Bounds(a, b *frame.Image, r image.Rectangle, shift image.Point) image.Rectangle {
	if r.Empty() {
		return image.Rectangle{}
	}
	if r.Min.Y += sameRows(a, b, r, shift); r.Empty() {
		return image.Rectangle{}
	}
	rows := func(y int) (_, _ []uint32) {
		return a.Row(y, r.Min.X, r.Max.X), b.Row(y+shift.Y, r.Min.X+shift.X, r.Max.X+shift.X)
	}
	for frame.Same(rows(r.Max.Y - 1)) {
		r.Max.Y--
	}
	left, right := r.Dx(), 0
	for y := r.Min.Y; y < r.Max.Y && (left > 0 || right < r.Dx()); y++ {
		p, q := rows(y)
		if !frame.Same(p[:left], q[:left]) {
			for left = 0; p[left] == q[left]; {
				left++
			}
		}
		if !frame.Same(p[right:], q[right:]) {
			for right = len(p); p[right-1] == q[right-1]; {
				right--
			}
		}
	}
	return image.Rect(r.Min.X+left, r.Min.Y, r.Min.X+right, r.Max.Y)
}
