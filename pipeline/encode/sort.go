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
		p.kind = classify(screen, p.Rectangle)
		if costly && p.In(e.film.busy) {
			p.kind = photo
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
	if e.film.playing(now) && p.In(e.film.area) {
		return true
	}
	if p.kind != faint {
		return false // paper beside a picture is still paper, and a caption on it still text
	}
	n := 0
	for t := range e.grid.Pieces(e.grid.Rect(p.tile).Inset(-1)) {
		n += count(e.tiles[t].lossy)
	}
	return n >= 2
}
