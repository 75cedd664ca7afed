package encode

import (
	"slices"
	"time"

	"porthole/pipeline/frame"
)

// A photograph smaller than this costs less exactly than as a JPEG file, with its tables, and its sharpening later.
const minPhoto = frame.Tile * frame.Tile / 2

// sort divides the pieces among the coders, and marks the tiles of those that go lossy.
func (e *Encoder) sort(screen *frame.Image, pieces []piece, now time.Time, budget Budget) (texts, shades, photos []piece) {
	var area [photo + 1]int
	costly := e.film.costly(now, budget.Rate)
	for i := range pieces {
		p := &pieces[i]
		// Inside a film, a glance that finds a photograph again is enough.
		if costly && p.In(e.film.busy) || e.film.holds(p, now) && e.lossy.Has(p.tile) && judge(screen, p.Rectangle, 3) == photo {
			p.kind = photo
		} else {
			p.kind = classify(screen, p.Rectangle)
		}
		area[p.kind] += frame.Area(p.Rectangle)
		e.tiles[p.tile].lossy = p.kind == photo
	}
	tooDear := float64(area[shaded])*e.exact.density > budget.Rate*maxTime.Seconds()
	for i := range pieces {
		switch p := &pieces[i]; {
		case p.kind == photo && area[photo] < minPhoto:
			p.kind = crisp
		case p.kind == shaded && tooDear, p.kind != crisp && p.kind != photo && e.amidPhoto(p, now):
			p.kind = photo
		case p.kind <= faint:
			p.kind = crisp
		}
	}
	for _, p := range pieces {
		e.tiles[p.tile].lossy = p.kind == photo
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return int(a.kind) - int(b.kind) })
	end := func(k kind) int {
		n, _ := slices.BinarySearchFunc(pieces, k+1, func(p piece, k kind) int { return int(p.kind) - int(k) })
		return n
	}
	return pieces[:end(crisp)], pieces[end(crisp):end(shaded)], pieces[end(shaded):]
}

// amidPhoto reports whether a doubtful piece lies in a playing film or among photographs.
func (e *Encoder) amidPhoto(p *piece, now time.Time) bool {
	if e.film.holds(p, now) {
		return true
	}
	if p.kind == shaded {
		return false // a caption on a picture is still text
	}
	n := 0
	for t := range e.grid.Pieces(e.grid.Rect(p.tile).Inset(-1)) {
		n += count(e.tiles[t].lossy)
	}
	// Paper along a picture's side has three such neighbours, and is still paper.
	return n > 3 || n >= 2 && p.kind == faint
}
