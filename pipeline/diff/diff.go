// Package diff compares pictures exactly: what changed, and what only moved.
package diff

import (
	"image"

	"porthole/pipeline/frame"
)

// Absorb copies part into screen and appends to changed the runs of tiles, clipped to part, in which any pixel differed.
func Absorb(screen, part *frame.Image, changed []image.Rectangle) []image.Rectangle {
	r, origin := part.Rect.Intersect(screen.Rect), screen.Rect.Min
	// next returns the tile edge after v, on an axis whose tiles start at start.
	next := func(v, start, limit int) int { return min(start+(v-start)&^(frame.Tile-1)+frame.Tile, limit) }
	for top := r.Min.Y; top < r.Max.Y; top = next(top, origin.Y, r.Max.Y) {
		bottom := next(top, origin.Y, r.Max.Y)
		var differs [frame.MaxSide/frame.Tile + 1]bool
		for y := top; y < bottom; y++ {
			old, fresh := screen.Row(y, r.Min.X, r.Max.X), part.Row(y, r.Min.X, r.Max.X)
			if frame.Same(old, fresh) {
				continue
			}
			for i, x, end := 0, 0, next(r.Min.X, origin.X, r.Max.X)-r.Min.X; x < len(old); i, x, end = i+1, end, min(end+frame.Tile, len(old)) {
				differs[i] = differs[i] || !frame.Same(old[x:end], fresh[x:end])
			}
			copy(old, fresh)
		}
		for i, x := 0, r.Min.X; x < r.Max.X; i, x = i+1, next(x, origin.X, r.Max.X) {
			switch end := next(x, origin.X, r.Max.X); {
			case differs[i] && i > 0 && differs[i-1]:
				changed[len(changed)-1].Max.X = end
			case differs[i]:
				changed = append(changed, image.Rect(x, top, end, bottom))
			}
		}
	}
	return changed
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
