package encode

import (
	"image"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"porthole/pipeline/diff"
	"porthole/pipeline/frame"
	"porthole/pipeline/wire"
)

// A tile that stood this long may be wanted again; one that did not is part of a motion.
const settled = 120 * time.Millisecond

// digest is wide enough that two different tiles never share one. The zero value means none.
type digest = xxh3.Uint128

// backdrop is the last photograph that stood in a tile, such as wallpaper. The agent keeps its pixels as well as its digest,
// so that even the sliver uncovered by a dragged window can be taken from the viewer's cache.
type backdrop struct {
	frame.Image
	hash digest
}

// cache mirrors the viewer's stored tiles. It evicts by the clock method: a tile that was used gets a second chance.
type cache struct {
	slots  map[digest]int
	hashes [wire.CacheSlots]digest
	used   [wire.CacheSlots]bool
	hand   int

	found   []image.Rectangle // to be recalled in this update
	slotFor map[int]int       // by tile, for those
	scratch [frame.Tile*frame.Tile + 1]uint32
}

func (c *cache) reset() { *c = cache{slots: map[digest]int{}, slotFor: map[int]int{}} }

func (c *cache) hash(img *frame.Image, r image.Rectangle) digest {
	packed := frame.Image{Pix: c.scratch[1:], Stride: r.Dx(), Rect: r}
	packed.Copy(r, img, r.Min)
	c.scratch[0] = uint32(r.Dx())
	return xxh3.Hash128(frame.Bytes(c.scratch[:1+frame.Area(r)]))
}

func (c *cache) find(h digest) (slot int, ok bool) {
	if slot, ok = c.slots[h]; ok {
		c.used[slot] = true
	}
	return slot, ok
}

func (c *cache) add(h digest) (slot int) {
	for ; c.used[c.hand]; c.hand = (c.hand + 1) % wire.CacheSlots {
		c.used[c.hand] = false
	}
	slot, c.hand = c.hand, (c.hand+1)%wire.CacheSlots
	c.forget(slot)
	c.slots[h], c.hashes[slot] = slot, h
	return slot
}

func (c *cache) forget(slot int) {
	delete(c.slots, c.hashes[slot])
	c.hashes[slot] = digest{}
}

// keep has the viewer store the exact, settled tiles that are about to be painted over.
func (e *Encoder) keep(p *wire.Packet, pieces []piece, now time.Time) {
	rects := e.rects[:0]
	for _, piece := range pieces {
		t, whole := &e.tiles[piece.tile], e.grid.Rect(piece.tile)
		if now.Sub(t.changed) < settled || e.lossy.Has(piece.tile) || e.unknown.Has(piece.tile) || e.shown.Flat(whole) {
			continue
		}
		isPhoto := classify(&e.shown, whole) > calm
		if !isPhoto && frame.Area(piece.Rectangle) < frame.Area(whole)/4 {
			continue // typing
		}
		hash := e.cache.hash(&e.shown, whole)
		// A backdrop that still shows in part has only a window resting on it.
		if rest, _ := e.uncovered(&e.shown, piece.tile, whole); isPhoto && rest == whole {
			if t.beneath == nil {
				t.beneath = &backdrop{Image: frame.New(whole)}
			}
			t.beneath.Copy(whole, &e.shown, whole.Min)
			t.beneath.hash = hash
		}
		if _, ok := e.cache.find(hash); !ok {
			slot := e.cache.add(hash)
			rects, e.cache.slotFor[piece.tile], p.Kept = append(rects, whole), slot, append(p.Kept, slot)
		}
	}
	e.rects = rects
	e.writeSlots(p, wire.Keep, frame.Merge(rects))
}

func (e *Encoder) writeSlots(p *wire.Packet, op wire.Op, rects []image.Rectangle) {
	if len(rects) == 0 {
		return
	}
	p.Begin(op, rects)
	last := 0
	for _, r := range rects {
		for t := range e.grid.Pieces(r) {
			p.Int(e.cache.slotFor[t] - last)
			last = e.cache.slotFor[t]
		}
	}
}

// findStored takes out the pieces whose whole tile the viewer has stored.
func (e *Encoder) findStored(screen *frame.Image, pieces []piece, now time.Time) []piece {
	return slices.DeleteFunc(pieces, func(piece piece) bool {
		t, whole := &e.tiles[piece.tile], e.grid.Rect(piece.tile)
		moving := now.Sub(t.changed) < settled
		t.changed = now
		if moving || screen.Flat(piece.Rectangle) {
			return false
		}
		slot, ok := e.cache.find(e.cache.hash(screen, whole))
		if ok {
			e.cache.found, e.cache.slotFor[piece.tile] = append(e.cache.found, piece.Rectangle), slot
		}
		return ok
	})
}

// uncovered returns what is left of r, in tile t, without the edges that show its backdrop again.
func (e *Encoder) uncovered(screen *frame.Image, t int, r image.Rectangle) (rest image.Rectangle, slot int) {
	if b := e.tiles[t].beneath; b != nil {
		if slot, ok := e.cache.slots[b.hash]; ok {
			return diff.Bounds(screen, &b.Image, r, image.Point{}), slot
		}
	}
	return r, 0
}

// findBackdrops shrinks each piece to what the viewer really lacks.
func (e *Encoder) findBackdrops(screen *frame.Image, pieces []piece) []piece {
	left := pieces[:0]
	for _, piece := range pieces {
		if piece.Rectangle = e.peelBackdrop(screen, piece); !piece.Empty() {
			left = append(left, piece)
		}
	}
	return left
}

func (e *Encoder) peelBackdrop(screen *frame.Image, piece piece) image.Rectangle {
	r := e.stale(screen, piece.Rectangle)
	rest, slot := e.uncovered(screen, piece.tile, r)
	if rest == r {
		return r
	}
	e.cache.used[slot], e.cache.slotFor[piece.tile] = true, slot
	e.cache.found = slices.AppendSeq(e.cache.found, frame.Around(r, rest))
	return rest
}

// recall writes what findStored and peelBackdrop found. It follows the moves, which read the pixels that it paints over.
func (e *Encoder) recall(p *wire.Packet, screen *frame.Image) {
	rects := frame.Merge(e.cache.found)
	e.writeSlots(p, wire.Recall, rects)
	for _, r := range rects {
		e.paint(screen, r)
	}
	e.cache.found = rects[:0]
}
