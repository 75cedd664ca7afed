package encode

import (
	"image"
	"slices"

	"porthole/pipeline/encode/jpeg"
	"porthole/pipeline/frame"
	"porthole/pipeline/wire"
)

// blocks widens r to the squares of 16 pixels that JPEG and VP8 code.
func blocks(r image.Rectangle) image.Rectangle {
	return image.Rect(r.Min.X&^15, r.Min.Y&^15, (r.Max.X+15)&^15, (r.Max.Y+15)&^15)
}

// atlas packs pieces into one picture, each in a cell of its own at the place that it has in its tile.
type atlas struct {
	rects   []image.Rectangle
	columns int
	image   frame.Image
	data    []byte
}

func (a *atlas) compress(screen *frame.Image, grid frame.Grid, quality int) (err error) {
	cells, bounds := 0, frame.Bounds(a.rects)
	for _, r := range a.rects {
		for range grid.Pieces(r) {
			cells++
		}
	}
	// As wide as the pieces lie on the screen, so that those of one picture keep their neighbours.
	a.columns = min((bounds.Max.X-1)/frame.Tile-bounds.Min.X/frame.Tile+1, cells)
	rows := (cells + a.columns - 1) / a.columns
	size := image.Pt(a.columns, rows).Mul(frame.Tile)
	a.image = frame.Image{Pix: slices.Grow(a.image.Pix[:0], size.X*size.Y)[:size.X*size.Y], Stride: size.X, Rect: image.Rectangle{Max: size}}
	cell := func(i int) image.Rectangle {
		return image.Rect(0, 0, frame.Tile, frame.Tile).Add(image.Pt(i%a.columns, i/a.columns).Mul(frame.Tile))
	}
	i := 0
	for _, r := range a.rects {
		for t, piece := range grid.Pieces(r) {
			place := piece.Add(cell(i).Min.Sub(grid.Rect(t).Min))
			a.image.Copy(place, screen, piece.Min)
			a.pad(cell(i), place)
			i++
		}
	}
	for ; i < rows*a.columns; i++ {
		a.fill(cell(i), 0)
	}
	a.data, err = jpeg.Append(a.data[:0], &a.image, quality)
	return err
}

func (a *atlas) write(p *wire.Packet) {
	p.Begin(wire.JPEG, a.rects)
	p.Uint(a.columns)
	p.Bytes(a.data)
}

// pad fills the rest of a cell so that it costs few bytes and does not bleed into the piece:
// with the piece's edges as far as its blocks reach, and flat beyond.
func (a *atlas) pad(cell, piece image.Rectangle) {
	if cell == piece {
		return
	}
	m := &a.image
	// One pixel more, because decoders blend the colours of neighbouring blocks.
	reach := blocks(piece.Inset(-1)).Intersect(cell)
	for y := piece.Min.Y; y < piece.Max.Y; y++ {
		row := m.Row(y, piece.Min.X, piece.Max.X)
		a.fill(image.Rect(reach.Min.X, y, piece.Min.X, y+1), row[0])
		a.fill(image.Rect(piece.Max.X, y, reach.Max.X, y+1), row[len(row)-1])
	}
	for y := reach.Min.Y; y < reach.Max.Y; y++ {
		if from := min(max(y, piece.Min.Y), piece.Max.Y-1); from != y {
			copy(m.Row(y, reach.Min.X, reach.Max.X), m.Row(from, reach.Min.X, reach.Max.X))
		}
	}
	for r := range frame.Around(cell, reach) {
		a.fill(r, m.Pix[m.Offset(piece.Min.X, piece.Min.Y)])
	}
}

func (a *atlas) fill(r image.Rectangle, colour uint32) {
	if r.Empty() {
		return
	}
	first := a.image.Row(r.Min.Y, r.Min.X, r.Max.X)
	for i := range first {
		first[i] = colour
	}
	for y := r.Min.Y + 1; y < r.Max.Y; y++ {
		copy(a.image.Row(y, r.Min.X, r.Max.X), first)
	}
}
