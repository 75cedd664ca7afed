package encode

import (
	"image"
	"slices"

	"porthole/pipeline/encode/text"
	"porthole/pipeline/frame"
	"porthole/pipeline/wire"
)

// writeText codes the crisp pieces. The text coder wants whole lines and finds blank space nearly free,
// so the pieces are gathered into few blocks.
func (e *Encoder) writeText(p *wire.Packet, screen *frame.Image, pieces []piece) {
	if len(pieces) == 0 {
		return
	}
	for _, piece := range pieces {
		e.tiles[piece.tile].text = piece.Rectangle
	}
	blocks := e.cover(screen, pieces, e.rects[:0])
	e.rects = blocks
	for _, piece := range pieces {
		e.tiles[piece.tile].text = image.Rectangle{}
	}
	data, fresh := e.text.Encode(screen, blocks)
	p.Begin(wire.Text, blocks)
	p.Flag(fresh)
	p.Bytes(data)
	for _, r := range blocks {
		e.paint(screen, r)
	}
}

// cover appends blocks that hold all the pieces and little else that costs bytes. It reorders the pieces.
func (e *Encoder) cover(screen *frame.Image, pieces []piece, blocks []image.Rectangle) []image.Rectangle {
	bounds := boundsOf(pieces)
	if len(pieces) == 1 || e.cheap(screen, bounds, len(pieces)) {
		if lines := text.Lines(screen, bounds); e.plain(screen, lines, bounds) {
			bounds = lines
		}
		return append(blocks, bounds)
	}
	n := halve(pieces)
	return e.cover(screen, pieces[n:], e.cover(screen, pieces[:n], blocks))
}

func boundsOf(pieces []piece) (r image.Rectangle) {
	for _, piece := range pieces {
		r = r.Union(piece.Rectangle)
	}
	return r
}

// plain reports whether outer holds only text and paper outside inner.
func (e *Encoder) plain(screen *frame.Image, outer, inner image.Rectangle) bool {
	for strip := range frame.Around(outer, inner) {
		for _, part := range e.grid.Pieces(strip) {
			if classify(screen, part) > faint {
				return false
			}
		}
	}
	return true
}

// cheap reports whether a block around so many pieces takes in no photograph, and little text that the viewer already has.
func (e *Encoder) cheap(screen *frame.Image, block image.Rectangle, pieces int) bool {
	if frame.Area(block) > 8*pieces*frame.Tile*frame.Tile {
		return false
	}
	spare := pieces * frame.Tile * frame.Tile / 16
	for t, part := range e.grid.Pieces(block) {
		if e.tiles[t].lossy {
			return false
		}
		for extra := range frame.Around(part, e.tiles[t].text) {
			if screen.Flat(extra) {
				continue
			}
			if spare -= frame.Area(extra); spare < 0 || classify(screen, extra) > faint {
				return false
			}
		}
	}
	return true
}

// halve sorts the pieces along the axis where a cut between tiles leaves the least area to cover, and returns the cut.
func halve(pieces []piece) (cut int) {
	axes := [...]func(piece) int{
		func(p piece) int { return p.Min.X / frame.Tile },
		func(p piece) int { return p.Min.Y / frame.Tile },
	}
	along := func(axis func(piece) int) { slices.SortFunc(pieces, func(a, b piece) int { return axis(a) - axis(b) }) }
	best, bestAxis := -1, 0
	for a, axis := range axes {
		along(axis)
		var after [frame.MaxSide / frame.Tile]int // by row or column of tiles: the area that covers it and all later ones
		var r image.Rectangle
		for _, p := range slices.Backward(pieces) {
			r = r.Union(p.Rectangle)
			after[axis(p)] = frame.Area(r)
		}
		r = pieces[0].Rectangle
		for i := 1; i < len(pieces); i++ {
			// Among equal cuts the middle one wins, which keeps the recursion shallow.
			cost := frame.Area(r) + after[axis(pieces[i])] + max(2*i-len(pieces), len(pieces)-2*i)
			if axis(pieces[i]) != axis(pieces[i-1]) && (best < 0 || cost <= best) {
				best, bestAxis, cut = cost, a, i
			}
			r = r.Union(pieces[i].Rectangle)
		}
	}
	if bestAxis == 0 {
		along(axes[0])
	}
	return cut
}
