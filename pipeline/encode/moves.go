package encode

import (
	"image"
	"slices"
	"time"

	"porthole/pipeline/diff"
	"porthole/pipeline/frame"
	"porthole/pipeline/wire"
)

const (
	maxShifts = 3 // per update: panes that scroll together, a window dragged over a scrolling one
	// Less than this is cheaper to send than to search for.
	minMoved = 2 * frame.Tile * frame.Tile
	// So many pieces are tried before a shift is believed.
	trials = 24
	// The last shift is used again, unsearched, if it explains this share. A patterned ground alone explains much at a wrong shift.
	convincing = 0.75
	// A film is searched in one frame of so many, in case it is really a photograph being moved.
	filmSearches = 8
)

type motion struct {
	finder  diff.Finder
	last    image.Point
	moved   []image.Rectangle
	blurred []image.Rectangle
}

// move has the viewer copy what only moved, and returns the pieces that are left.
func (e *Encoder) move(p *wire.Packet, screen *frame.Image, pieces []piece, now time.Time) []piece {
	for round := range maxShifts {
		// What a first shift leaves is mostly the new strip: look further only if that is large.
		if area := areaOf(pieces); area < minMoved || round > 0 && area < 24*minMoved {
			break
		}
		shift, ok := e.search(screen, pieces, round, now)
		if !ok {
			break
		}
		pieces = e.shift(p, screen, pieces, shift, now)
	}
	return pieces
}

func (e *Encoder) search(screen *frame.Image, pieces []piece, round int, now time.Time) (image.Point, bool) {
	m := &e.motion
	if round == 0 && m.last != (image.Point{}) && e.explained(screen, pieces, m.last) > convincing {
		return m.last, true
	}
	everywhere := e.film.streak < filmSearches || e.film.streak%filmSearches == 0
	e.rects = e.rects[:0]
	for i := range pieces {
		if everywhere || !e.film.holds(&pieces[i], now) {
			e.rects = append(e.rects, pieces[i].Rectangle)
		}
	}
	shift, ok := m.finder.Find(screen, &e.shown, e.rects)
	if ok = ok && e.explained(screen, pieces, shift) > 0; ok && round == 0 {
		m.last = shift
	}
	return shift, ok
}

// source returns the part of r whose pixels, at shift, come from inside the picture.
func (e *Encoder) source(r image.Rectangle, shift image.Point) image.Rectangle {
	return r.Intersect(e.grid.Bounds.Sub(shift))
}

// explained returns the share that shift explains of a sample of the pieces, taken in halves and without the blank ones.
func (e *Encoder) explained(screen *frame.Image, pieces []piece, shift image.Point) float64 {
	tried, matched := 0, 0
	for i := 0; i < len(pieces); i += len(pieces)/trials | 1 {
		r := e.source(pieces[i].Rectangle, shift)
		middle := (r.Min.Y + r.Max.Y) / 2
		for _, half := range [...]image.Rectangle{{r.Min, image.Pt(r.Max.X, middle)}, {image.Pt(r.Min.X, middle), r.Max}} {
			if half.Dy() >= frame.Tile/8 && !screen.Flat(half) {
				tried, matched = tried+1, matched+count(diff.Equal(screen, &e.shown, half, shift))
			}
		}
	}
	return float64(matched) / float64(max(tried, 1))
}

// shift peels from each piece the edges that shift explains, and writes them as one operation.
func (e *Encoder) shift(p *wire.Packet, screen *frame.Image, pieces []piece, shift image.Point, now time.Time) []piece {
	m := &e.motion
	m.moved, m.blurred = m.moved[:0], m.blurred[:0]
	left := pieces[:0]
	for i, whole := range e.match(screen, pieces, shift) {
		piece := pieces[i]
		if whole {
			e.moves(piece.Rectangle, shift)
			continue
		}
		piece.Rectangle = e.peelMoved(screen, piece.Rectangle, shift)
		if !piece.Empty() {
			// At a window's corner, no edge of the piece is all window until the ground around it is gone.
			if rest := e.peelBackdrop(screen, piece); rest != piece.Rectangle {
				piece.Rectangle = e.peelMoved(screen, rest, shift)
			}
		}
		if !piece.Empty() {
			left = append(left, piece)
		}
	}
	if len(m.moved) == 0 {
		return left
	}
	e.film.moved(m.moved)
	m.moved = frame.Merge(m.moved)
	// Within a row the viewer copies in this order, which reads each pixel before it is painted over.
	slices.SortFunc(m.moved, func(a, b image.Rectangle) int { return (a.Min.X - b.Min.X) * shift.X })
	p.Begin(wire.Move, m.moved)
	p.Int(shift.X, shift.Y)
	for _, r := range m.moved {
		e.paint(screen, r)
	}
	for _, r := range m.blurred {
		e.blur(r, now, true)
	}
	return left
}

func (e *Encoder) peelMoved(screen *frame.Image, r image.Rectangle, shift image.Point) (rest image.Rectangle) {
	if r.Empty() {
		return r
	}
	inside := e.source(r, shift)
	if inside.Empty() {
		return r
	}
	rest = diff.Bounds(screen, &e.shown, inside, shift).Union(e.unknown.Within(inside.Add(shift)).Sub(shift))
	for outside := range frame.Around(r, inside) {
		rest = rest.Union(outside)
	}
	for strip := range frame.Around(r, rest) {
		if strip != r && e.unknown.Within(strip).Empty() && diff.Equal(screen, &e.shown, strip, image.Point{}) {
			continue // blank either way
		}
		e.moves(strip, shift)
	}
	return rest
}

// moves notes that r is to be copied, and with it the loss that its source has.
func (e *Encoder) moves(r image.Rectangle, shift image.Point) {
	e.motion.moved = append(e.motion.moved, r)
	if lossy := e.lossy.Within(r.Add(shift)); !lossy.Empty() {
		e.motion.blurred = append(e.motion.blurred, lossy.Sub(shift))
	}
}
