package frame

import (
	"cmp"
	"image"
	"iter"
	"slices"
)

// Tile is the side of the squares, counted from the picture's corner, in which changes are tracked.
const Tile = 64

// Grid numbers the tiles of a picture in reading order.
type Grid struct {
	Bounds     image.Rectangle
	Cols, Rows int
}

// NewGrid returns the grid of a picture of the given size.
func NewGrid(size image.Point) Grid {
	return Grid{image.Rectangle{Max: size}, (size.X + Tile - 1) / Tile, (size.Y + Tile - 1) / Tile}
}

// Len returns the number of tiles.
func (g Grid) Len() int { return g.Cols * g.Rows }

// At returns the number of the tile that holds p.
func (g Grid) At(p image.Point) int { return p.Y/Tile*g.Cols + p.X/Tile }

// Rect returns tile t, which is smaller at the right and bottom edges.
func (g Grid) Rect(t int) image.Rectangle {
	x, y := t%g.Cols*Tile, t/g.Cols*Tile
	return image.Rectangle{image.Pt(x, y), image.Pt(min(x+Tile, g.Bounds.Max.X), min(y+Tile, g.Bounds.Max.Y))}
}

// Pieces yields, in reading order, each tile that r touches and the part of r inside it.
func (g Grid) Pieces(r image.Rectangle) iter.Seq2[int, image.Rectangle] {
	return func(yield func(int, image.Rectangle) bool) {
		r := r.Intersect(g.Bounds)
		for y := r.Min.Y; y < r.Max.Y; y = y&^(Tile-1) + Tile {
			for x := r.Min.X; x < r.Max.X; x = x&^(Tile-1) + Tile {
				piece := image.Rectangle{image.Pt(x, y), image.Pt(min(x&^(Tile-1)+Tile, r.Max.X), min(y&^(Tile-1)+Tile, r.Max.Y))}
				if !yield(g.At(piece.Min), piece) {
					return
				}
			}
		}
	}
}

// Area returns the number of pixels in r.
func Area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// Bounds returns the smallest rectangle that holds all of rects.
func Bounds(rects []image.Rectangle) (all image.Rectangle) {
	for _, r := range rects {
		all = all.Union(r)
	}
	return all
}

// Around yields the up to four rectangles that make up outer without inner, which lies inside it or is empty.
func Around(outer, inner image.Rectangle) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		if inner.Empty() {
			inner = image.Rectangle{outer.Max, outer.Max}
		}
		for _, r := range [...]image.Rectangle{
			{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)},
			{image.Pt(outer.Min.X, inner.Min.Y), image.Pt(inner.Min.X, inner.Max.Y)},
			{image.Pt(inner.Max.X, inner.Min.Y), image.Pt(outer.Max.X, inner.Max.Y)},
			{image.Pt(outer.Min.X, inner.Max.Y), outer.Max},
		} {
			if !r.Empty() && !yield(r) {
				return
			}
		}
	}
}

// Merge joins, in place, disjoint rectangles that share a whole side, and returns them in reading order.
func Merge(rects []image.Rectangle) []image.Rectangle {
	// The second pass is the first one mirrored on the diagonal.
	for range 2 {
		slices.SortFunc(rects, func(a, b image.Rectangle) int {
			return cmp.Or(a.Min.Y-b.Min.Y, a.Max.Y-b.Max.Y, a.Min.X-b.Min.X)
		})
		joined := rects[:0]
		for _, r := range rects {
			if n := len(joined) - 1; n >= 0 && joined[n].Min.Y == r.Min.Y && joined[n].Max == image.Pt(r.Min.X, r.Max.Y) {
				joined[n].Max.X = r.Max.X
			} else {
				joined = append(joined, r)
			}
		}
		rects = joined
		for i, r := range rects {
			rects[i] = image.Rectangle{image.Pt(r.Min.Y, r.Min.X), image.Pt(r.Max.Y, r.Max.X)}
		}
	}
	slices.SortFunc(rects, func(a, b image.Rectangle) int { return cmp.Or(a.Min.Y-b.Min.Y, a.Min.X-b.Min.X) })
	return rects
}
