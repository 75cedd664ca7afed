// Package outbox is the bounded queue between the encoder and one viewer's sender.
package outbox

import (
	"slices"
	"sync"

	"porthole/pipeline/wake"
	"porthole/pipeline/wire"
)

// Outbox is safe for concurrent use and never blocks.
type Outbox struct {
	limit int
	ready chan struct{}

	mu      sync.Mutex
	packets []*wire.Packet
	sent    uint64
	dropped uint64
}

// New returns an Outbox for limit packets, at least one.
func New(limit int) *Outbox {
	return &Outbox{limit: max(limit, 1), ready: make(chan struct{}, 1)}
}

// Put queues p. If the Outbox is full the oldest packet goes, and with it every later one that may build on it, p included.
// Put returns the packets that went, whose pixels must be sent again.
func (o *Outbox) Put(p *wire.Packet) (dropped []*wire.Packet) {
	defer o.Wake()
	o.mu.Lock()
	defer o.mu.Unlock()
	o.packets = append(o.packets, p)
	if len(o.packets) <= o.limit {
		return nil
	}
	o.packets = slices.DeleteFunc(o.packets, func(p *wire.Packet) bool {
		if len(dropped) > 0 && p.Standalone() {
			return false
		}
		dropped = append(dropped, p)
		return true
	})
	o.dropped += uint64(len(dropped))
	return dropped
}

// Take removes the oldest packet and counts it as sent. It returns nil if there is none.
func (o *Outbox) Take() *wire.Packet {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.packets) == 0 {
		return nil
	}
	p := o.packets[0]
	o.packets = slices.Delete(o.packets, 0, 1)
	o.sent++
	return p
}

// Ready is signalled after each Put and Wake.
func (o *Outbox) Ready() <-chan struct{} { return o.ready }

// Wake signals Ready, for a sender that left packets queued.
func (o *Outbox) Wake() { wake.Up(o.ready) }

// Counts is the state of an Outbox, in packets.
type Counts struct {
	Sent, Dropped uint64
	Queued        int
}

// Counts returns the current state.
func (o *Outbox) Counts() Counts {
	o.mu.Lock()
	defer o.mu.Unlock()
	return Counts{o.sent, o.dropped, len(o.packets)}
}
