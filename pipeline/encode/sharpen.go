package encode

import (
	"time"

	"porthole/pipeline/frame"
	"porthole/pipeline/wire"
)

const (
	// Lossy pixels that have stood this long are not a frame of some film.
	restTime = 250 * time.Millisecond
	// A fresh update waits behind one sharpening packet at most: this long on the link, or this many pixels' worth of CPU.
	sharpenTime = 12 * time.Millisecond
	maxSharpen  = 24 * frame.Tile * frame.Tile
	minSharpen  = 8 * frame.Tile
)

// SharpenDue returns when Sharpen will have work, or the zero time if all is exact.
func (e *Encoder) SharpenDue(now time.Time) (due time.Time) {
	for t := 0; t < len(e.tiles) && !e.lossy.Empty(); t++ {
		if at, ok := e.rests(t); ok && (due.IsZero() || at.Before(due)) {
			if due = at; !due.After(now) {
				break
			}
		}
	}
	return due
}

// rests returns when tile t's lossy pixels, if it has any, will have rested. Exact changes near them, like a caret's, do not put that off.
func (e *Encoder) rests(t int) (at time.Time, ok bool) {
	return e.tiles[t].blurred.Add(restTime), e.lossy.Has(t) && !e.unknown.Has(t)
}

// Sharpen returns a small packet that makes some lossy pixels exact. Call it only when that is due.
func (e *Encoder) Sharpen(now time.Time, rate float64) *wire.Packet {
	if !e.film.playing(now) {
		e.film.stop()
	}
	room := min(max(int(rate*sharpenTime.Seconds()/max(e.sharpenDensity, 0.1)), minSharpen), maxSharpen)
	rects := e.rects[:0]
	for t := 0; t < len(e.tiles) && room > 0; t++ {
		if at, ok := e.rests(t); !ok || at.After(now) {
			continue
		}
		r := e.lossy.Within(e.grid.Rect(t))
		r.Max.Y = min(r.Max.Y, r.Min.Y+max(room/r.Dx(), frame.Tile/4))
		rects, room = append(rects, r), room-frame.Area(r)
	}
	e.rects = rects
	rects = frame.Merge(rects)
	p := wire.NewPacket(e.grid.Bounds.Max)
	e.sharpenDensity = e.exact.write(p, &e.shown, rects)
	for _, r := range rects {
		e.lossy.Remove(r)
	}
	return p
}
