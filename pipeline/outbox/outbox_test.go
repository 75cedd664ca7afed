package outbox_test

import (
	"image"
	"slices"
	"sync"
	"testing"

	"porthole/pipeline/outbox"
	"porthole/pipeline/wire"
)

func packet(op wire.Op) *wire.Packet {
	p := wire.NewPacket(image.Pt(64, 64))
	p.Begin(op, []image.Rectangle{image.Rect(0, 0, 64, 64)})
	return p
}

func TestOldestPacketGoesWithAllThatBuildOnIt(t *testing.T) {
	o := outbox.New(3)
	oldest, move, photo, text := packet(wire.JPEG), packet(wire.Move), packet(wire.JPEG), packet(wire.Text)
	for _, p := range []*wire.Packet{oldest, move, photo} {
		if dropped := o.Put(p); dropped != nil {
			t.Fatal("a packet was dropped while there was room")
		}
	}
	if dropped := o.Put(text); !slices.Equal(dropped, []*wire.Packet{oldest, move, text}) {
		t.Errorf("dropped %v", dropped)
	}
	if o.Take() != photo || o.Take() != nil {
		t.Error("only the standalone packet should be left")
	}
	if got := o.Counts(); got != (outbox.Counts{Sent: 1, Dropped: 3}) {
		t.Errorf("counts are %+v", got)
	}
}

func TestLimitIsAtLeastOne(t *testing.T) {
	o := outbox.New(0)
	if o.Put(packet(wire.JPEG)) != nil || len(o.Put(packet(wire.JPEG))) != 1 {
		t.Error("an Outbox of 0 should hold exactly one packet")
	}
}

func TestSenderIsWokenAndEveryPacketIsCountedOnce(t *testing.T) {
	const total = 20_000
	o, last := outbox.New(8), packet(wire.JPEG)
	var sender sync.WaitGroup
	sender.Go(func() {
		for range o.Ready() {
			for p := o.Take(); p != nil; p = o.Take() {
				if p == last {
					return
				}
			}
		}
	})
	for i := range total - 1 {
		o.Put(packet([]wire.Op{wire.JPEG, wire.Text}[i%2]))
	}
	o.Put(last)
	sender.Wait()
	if c := o.Counts(); c.Sent+c.Dropped != total || c.Queued != 0 {
		t.Errorf("counts are %+v after %d packets", c, total)
	}
}
