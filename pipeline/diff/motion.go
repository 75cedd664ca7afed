package diff

import (
	"image"

	"porthole/pipeline/frame"
)

const (
	// An anchor is a short run of pixels that starts at an edge. 32 pixels span a few letters, so most are unique on a page.
	anchorLength = 32
	maxAnchors   = 1024
	// The old picture is read only every so many rows. Anchors lie on all rows, so one in that many is still found.
	maxRowStep = 16
	tableBits  = 13
	voteBits   = 10
	// Repeated words find false twins, but rarely this many at one offset.
	minVotes, sureVotes = 3, 10
	manyParts           = 48
)

type anchor struct {
	key   uint32
	x, y  uint16
	hits  uint8
	shift image.Point // to its twin
}

type vote struct {
	shift image.Point
	count int
}

// Finder looks for the offset by which much of a picture has moved. The zero value is ready.
type Finder struct {
	table   [1 << tableBits]uint16 // by key: the anchor's index plus one
	anchors []anchor
	column  []image.Rectangle
	votes   [1 << voteBits]vote
}

// Find returns the likeliest shift such that parts of now equal before at their place plus shift.
// It reads a sample of the parts, and of before inside their bounds. The answer is a guess: check it with Bounds.
func (f *Finder) Find(now, before *frame.Image, parts []image.Rectangle) (image.Point, bool) {
	// Most motion is scrolling, which shows as well in one column of tiles as in all, for a tenth of the reading.
	if len(parts) >= manyParts {
		// Lines of text are surest to reach the first quarter of their window.
		area := frame.Bounds(parts)
		x := area.Min.X + area.Dx()/4
		f.column = f.column[:0]
		for _, r := range parts {
			if r.Min.X/frame.Tile == x/frame.Tile {
				f.column = append(f.column, r)
			}
		}
		if shift, votes := f.search(now, before, f.column, maxAnchors/4); votes >= sureVotes {
			return shift, true
		}
	}
	shift, votes := f.search(now, before, parts, maxAnchors)
	return shift, votes >= minVotes
}

func (f *Finder) search(now, before *frame.Image, parts []image.Rectangle, anchors int) (shift image.Point, votes int) {
	// The source of a moved part may lie a little outside all that changed.
	area := frame.Bounds(parts).Inset(-anchorLength).Intersect(before.Rect)
	f.plant(now, before, parts, anchors)
	if len(f.anchors) < minVotes {
		return shift, 0
	}
	step := min(max(len(f.anchors)/40, 1), maxRowStep)
	for y := area.Min.Y; y < area.Max.Y; y += step {
		row := before.Row(y, area.Min.X, min(area.Max.X+anchorLength, before.Rect.Max.X))
		before.Prefetch(area.Min.X, y+ahead*step, len(row))
		for i := 1; i+anchorLength <= len(row); i++ {
			if row[i] == row[i-1] {
				continue
			}
			run := (*[anchorLength]uint32)(row[i:])
			k := key(run)
			n := f.table[k>>(32-tableBits)]
			if n == 0 {
				continue
			}
			a := &f.anchors[n-1]
			if a.key != k || a.hits > 1 || !frame.Same(run[:], now.Row(int(a.y), int(a.x), int(a.x)+anchorLength)) {
				continue
			}
			a.hits, a.shift = a.hits+1, image.Pt(area.Min.X+i-int(a.x), y-int(a.y))
		}
	}
	clear(f.votes[:])
	var best vote
	for _, a := range f.anchors {
		// An anchor with several twins lies on a pattern, which says nothing about motion.
		if a.hits != 1 {
			continue
		}
		if v := f.cast(a.shift); v.count > best.count {
			best = v
		}
	}
	return best.shift, best.count
}

func key(run *[anchorLength]uint32) uint32 {
	return (run[0]*0x9e3779b1 + run[1]*0x85ebca6b + run[7]*0xc2b2ae35 + run[13]*0x27d4eb2f + run[22]*0x165667b1 + run[31]) * 0x2545f491
}

// cast counts a vote. Rivals for a slot wear each other down, which leaves a frequent shift standing.
func (f *Finder) cast(shift image.Point) vote {
	v := &f.votes[(uint32(shift.X)*0x9e3779b1+uint32(shift.Y)*0x85ebca6b)>>(32-voteBits)]
	switch {
	case v.shift == shift:
		v.count++
	case v.count > 1:
		v.count--
	default:
		*v = vote{shift, 1}
	}
	return *v
}

// plant spreads anchors evenly over the parts, on pixels that changed.
func (f *Finder) plant(now, before *frame.Image, parts []image.Rectangle, anchors int) {
	clear(f.table[:])
	f.anchors = f.anchors[:0]
	rows := 0
	for _, r := range parts {
		rows += r.Dy()
	}
	// An odd step reaches rows of every remainder.
	step, skip := rows/anchors|1, 0
	for _, r := range parts {
		y := r.Min.Y + skip
		for ; y < r.Max.Y; y += step {
			row := now.Row(y, r.Min.X, min(r.Max.X+anchorLength, now.Rect.Max.X))
			now.Prefetch(r.Min.X, y+ahead*step, len(row))
			before.Prefetch(r.Min.X, y+ahead*step, len(row))
			i := 1
			for i+anchorLength <= len(row) && row[i] == row[i-1] {
				i++
			}
			if x := r.Min.X + i; i+anchorLength <= len(row) && !frame.Same(row[i:i+anchorLength], before.Row(y, x, x+anchorLength)) {
				k := key((*[anchorLength]uint32)(row[i:]))
				f.anchors = append(f.anchors, anchor{key: k, x: uint16(x), y: uint16(y)})
				f.table[k>>(32-tableBits)] = uint16(len(f.anchors))
			}
		}
		skip = y - r.Max.Y
	}
}
