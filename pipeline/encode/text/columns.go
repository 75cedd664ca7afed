package text

import (
	"image"
	"slices"
)

// Letters repeat a column a few times; those go as symbols, which keeps the letter in the predictor's context.
const minRepeats = 6

// columns codes a measured band from left to right.
func (e *Encoder) columns(band image.Rectangle) {
	if e.dict.full() {
		e.forget()
	}
	m, w := &e.model, band.Dx()
	cut := band.Min.Y == e.block.Min.Y || band.Max.Y == e.block.Max.Y
	// Entries mostly sit on one baseline. The other serves marks that come at two heights, such as dots and stems.
	line, other, placed := 0, 0, 0
	for x, previous := 0, uint32(noSymbol); x < w; {
		if e.first[x] == 0 {
			x, previous = x+e.blanks(e.first[x:]), noSymbol
			continue
		}
		at := image.Pt(band.Min.X+x, band.Min.Y)
		top := int(e.first[x]) - 1
		column := e.column[:int(e.last[x])-top]
		for i, j := 0, e.img.Offset(at.X, at.Y+top); i < len(column); i, j = i+1, j+e.img.Stride {
			column[i] = colour(e.img.Pix[j])
		}
		h := hash(column)
		symbol := e.dict.find(column, h)
		if symbol != noSymbol && symbol == previous {
			if n := e.repeats(band, at.X); n >= minRepeats {
				m.predictor.code(&e.rc, repeatLeft, false)
				e.rc.number(&m.repeats, n-minRepeats)
				x += n
				continue
			}
		}
		previous = symbol
		if cut {
			symbol, top = e.complete(column, h, symbol, top, line, band.Dy())
		}

		if symbol == noSymbol {
			previous = e.dict.add(column, h, top-line)
			m.predictor.code(&e.rc, previous, true)
			e.rc.number(&m.top, top)
			e.rc.number(&m.length, len(column)-1)
			e.spell(column, image.Pt(at.X, at.Y+top), at.Y)
		} else {
			m.predictor.code(&e.rc, symbol, false)
			if base := top - int(e.dict.entries[symbol].lift); !e.rc.bit(&m.onLine[placed], base == line) {
				if !e.rc.bit(&m.onOther, base == other) {
					e.rc.number(&m.top, top+maxBand)
				}
				line, other = base, line
			}
			placed = 1
		}
		x++
	}
}

// blanks codes the run of unchanging columns at the start of first, and returns its length.
func (e *Encoder) blanks(first []uint16) int {
	n := slices.IndexFunc(first, func(row uint16) bool { return row != 0 })
	switch {
	case n < 0:
		e.model.predictor.code(&e.rc, restBlank, false)
		return len(first)
	case n <= maxShort:
		e.model.predictor.code(&e.rc, uint32(n), false)
	default:
		e.model.predictor.code(&e.rc, longBlank, false)
		e.rc.number(&e.model.blanks, n)
	}
	return n
}

// repeats counts the columns from x on that equal the one before x. Under minRepeats the count is not exact.
func (e *Encoder) repeats(band image.Rectangle, x int) int {
	// A stretch at a time, so that a row which runs on is not read far past the place where another ends.
	const stretch = 16
	for total := 0; ; total += stretch {
		n := min(stretch, band.Max.X-x-total)
		for y := band.Min.Y; y < band.Max.Y && total+n >= minRepeats; y++ {
			row := e.img.Row(y, x+total-1, x+total+n)
			for n = 0; n+1 < len(row) && row[n+1] == row[0]; {
				n++
			}
		}
		if n < stretch {
			return total + n
		}
	}
}

// complete finds a whole entry for a column that the block's edge may have cut, and where its top lies.
// It prefers what the predictor expects, as many entries share a beginning.
func (e *Encoder) complete(column []uint32, h, exact uint32, top, line, height int) (symbol uint32, at int) {
	// fits reports whether the entry, placed at a row and clipped to the band, gives the column.
	// One that is cut at the top can only be judged if the column, too, starts there.
	fits := func(symbol uint32, at int) bool {
		if symbol < firstEntry || at > top || at < top && top > 0 || at <= -maxBand {
			return false
		}
		entry := e.dict.column(symbol)
		for y := top; y < height && y < max(top+len(column), at+len(entry)); y++ {
			if entry[min(y-at, len(entry)-1)] != column[min(y-top, len(column)-1)] {
				return false
			}
		}
		return true
	}
	for order := range orders {
		if guess, _ := e.model.guess(order); guess >= firstEntry {
			if at := min(line+int(e.dict.entries[guess].lift), top); fits(guess, at) {
				return guess, at
			} else if fits(guess, top) {
				return guess, top
			}
		}
	}
	if part, above := e.dict.findPart(h); exact == noSymbol && fits(part, top-above) {
		return part, top - above
	}
	return exact, top
}

// spell codes the pixels of a new column that starts at p, in the band that starts at row bandTop.
func (e *Encoder) spell(column []uint32, p image.Point, bandTop int) {
	paper := colour(e.above(bandTop, p.X, p.X+1)[0])
	above, corner := paper, paper
	inside := p.X > e.block.Min.X
	if inside {
		corner = colour(e.above(p.Y, p.X-1, p.X)[0])
	}
	for i, c := range column {
		left := above
		if inside {
			left = colour(e.img.Pix[e.img.Offset(p.X-1, p.Y+i)])
		}
		e.model.palette.code(&e.rc, c, above, left, corner, paper, i == 0)
		above, corner = c, left
	}
}
