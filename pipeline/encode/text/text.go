// Package text codes text and widgets without loss.
//
// Anti-aliased letters have too many colours for a palette, but the same few thousand columns of pixels come back for ever.
// A block is cut into bands, about a line of text each (layout.go). A band is a row of columns (columns.go), each named by its
// number in a dictionary that lasts as long as the session (dictionary.go). Most numbers follow from the ones before
// (symbols.go), and only columns never seen are spelled out (colours.go).
//
// assets/viewer/picture/text.js undoes this step for step: any change here is a change there.
package text

import (
	"image"
	"slices"

	"porthole/pipeline/frame"
)

// model is what the encoder and the decoder learn in step.
type model struct {
	predictor
	palette
	gap, height, splitAt, blanks, repeats, top, length numberOdds

	lastPaper uint32
	split     odds
	onLine    [2]odds
	onOther   odds
}

// Encoder holds one viewer's dictionary.
type Encoder struct {
	rc    rangeCoder
	dict  dictionary
	model model
	used  bool

	// The block being coded.
	img   *frame.Image
	block image.Rectangle
	paper []uint32 // stands for the row above it

	first, last []uint16 // per column of a band: the rows, counted from 1, of its first and last change; 0 if it has none
	column      [maxBand]uint32
}

// Reset forgets all that was learned, as after a lost packet.
func (e *Encoder) Reset() { e.used = false }

func (e *Encoder) forget() {
	e.dict.reset()
	e.model = model{}
}

// Encode codes the blocks of img. The data is valid until the next call. If fresh is set the decoder must first forget all it knows.
func (e *Encoder) Encode(img *frame.Image, blocks []image.Rectangle) (data []byte, fresh bool) {
	if fresh = !e.used; fresh {
		e.forget()
		e.used = true
	}
	e.img = img
	e.rc.start(e.rc.out[:0])
	for _, block := range blocks {
		paper := commonest(img.Row(block.Min.Y, block.Min.X, block.Max.X))
		before := e.model.lastPaper
		e.model.lastPaper = colour(paper)
		e.model.palette.code(&e.rc, colour(paper), before, before, before, before, true)
		e.block, e.paper = block, slices.Grow(e.paper[:0], block.Dx())[:block.Dx()]
		for i := range e.paper {
			e.paper[i] = paper
		}
		e.region(block, 0)
	}
	return e.rc.finish(), fresh
}

// commonest returns the colour of most of the row, if one has the majority.
func commonest(row []uint32) (c uint32) {
	lead := 0
	for _, p := range row {
		switch {
		case p == c:
			lead++
		case lead == 0:
			c, lead = p, 1
		default:
			lead--
		}
	}
	return c
}

// above returns the pixels over row y, from x0 up to x1.
func (e *Encoder) above(y, x0, x1 int) []uint32 {
	if y == e.block.Min.Y {
		return e.paper[:x1-x0]
	}
	return e.img.Row(y-1, x0, x1)
}
