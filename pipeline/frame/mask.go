package frame

import (
	"image"
	"math/bits"
)

// Mask is a set of a picture's pixels. Tiles without any cost nothing to ask about.
type Mask struct {
	grid  Grid
	rows  [][Tile]uint64 // per tile, a bit per pixel
	inUse []bool
	count int // of tiles in use
}

// NewMask returns an empty set.
func NewMask(g Grid) *Mask {
	return &Mask{grid: g, rows: make([][Tile]uint64, g.Len()), inUse: make([]bool, g.Len())}
}

// Empty reports whether the set has no pixel.
func (m *Mask) Empty() bool { return m.count == 0 }

// Tiles returns the number of tiles that have any pixel in the set.
func (m *Mask) Tiles() int { return m.count }

// Has reports whether tile t has any pixel in the set.
func (m *Mask) Has(t int) bool { return m.inUse[t] }

func span(piece image.Rectangle) uint64 {
	return ^uint64(0) >> (Tile - piece.Dx()) << (piece.Min.X % Tile)
}

func (m *Mask) rowsOf(t int, piece image.Rectangle) []uint64 {
	return m.rows[t][piece.Min.Y%Tile:][:piece.Dy()]
}

// Add puts the pixels of r in the set.
func (m *Mask) Add(r image.Rectangle) {
	for t, piece := range m.grid.Pieces(r) {
		rows, columns := m.rowsOf(t, piece), span(piece)
		for i := range rows {
			rows[i] |= columns
		}
		if !m.inUse[t] {
			m.inUse[t] = true
			m.count++
		}
	}
}

// Remove takes the pixels of r out of the set.
func (m *Mask) Remove(r image.Rectangle) {
	if m.Empty() {
		return
	}
	for t, piece := range m.grid.Pieces(r) {
		if !m.inUse[t] {
			continue
		}
		rows, columns := m.rowsOf(t, piece), span(piece)
		for i := range rows {
			rows[i] &^= columns
		}
		if m.rows[t] == [Tile]uint64{} {
			m.inUse[t] = false
			m.count--
		}
	}
}

// Covers reports whether every pixel of r is in the set.
func (m *Mask) Covers(r image.Rectangle) bool {
	for t, piece := range m.grid.Pieces(r) {
		for _, row := range m.rowsOf(t, piece) {
			if span(piece)&^row != 0 {
				return false
			}
		}
	}
	return true
}

// Within returns the bounds of the set's pixels inside r.
func (m *Mask) Within(r image.Rectangle) (bounds image.Rectangle) {
	if m.Empty() {
		return bounds
	}
	for t, piece := range m.grid.Pieces(r) {
		if !m.inUse[t] {
			continue
		}
		columns, used, top, bottom := span(piece), uint64(0), Tile, 0
		for i, row := range m.rowsOf(t, piece) {
			if row &= columns; row != 0 {
				used, top, bottom = used|row, min(top, i), i+1
			}
		}
		if left := piece.Min.X &^ (Tile - 1); used != 0 {
			bounds = bounds.Union(image.Rect(left+bits.TrailingZeros64(used), piece.Min.Y+top, left+bits.Len64(used), piece.Min.Y+bottom))
		}
	}
	return bounds
}
