package secure

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/flynn/noise"
)

const (
	// MaxRecord is the most that one Send carries.
	MaxRecord = 65000

	tagSize = 16
)

// ErrTooLarge is Send's answer to more than MaxRecord bytes. The channel stays usable.
var ErrTooLarge = fmt.Errorf("a record holds at most %d bytes", MaxRecord)

// Channel carries sealed records. One that fails authentication closes it for good.
type Channel struct {
	transport Transport

	turn    chan struct{} // a lock that a context can give up on; guards out and sealing
	out     direction
	sealing []byte

	in      direction
	inFault error
}

func newChannel(t Transport, out, in *noise.CipherState) *Channel {
	return &Channel{transport: t, turn: make(chan struct{}, 1), out: newDirection(out), in: newDirection(in)}
}

// Send seals parts, joined, as one record. It is safe for concurrent use.
// If ctx ends while the record is being written, the channel closes.
func (c *Channel) Send(ctx context.Context, parts ...[]byte) error {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size > MaxRecord {
		return ErrTooLarge
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}

	record := slices.Grow(c.sealing[:0], size+tagSize)
	for _, part := range parts {
		record = append(record, part...)
	}
	c.sealing = c.out.aead.Seal(record[:0], c.out.nextNonce(), record, nil)
	err := c.transport.Send(ctx, c.sealing)
	if err != nil {
		c.Close() // the nonce is spent, so the peer could open nothing after it
	}
	return err
}

// Receive returns the next record, which is valid until the next Receive. Call it from one goroutine.
func (c *Channel) Receive(ctx context.Context) ([]byte, error) {
	if c.inFault != nil {
		return nil, c.inFault
	}
	sealed, err := c.transport.Receive(ctx)
	if err != nil {
		return nil, err
	}
	record, err := c.in.aead.Open(sealed[:0], c.in.nextNonce(), sealed, nil)
	if err != nil {
		c.inFault = ErrTampered
		c.Close()
	}
	return record, c.inFault
}

// Close ends the channel at once, without waiting for the peer.
func (c *Channel) Close() { c.transport.Close() }

// direction is a Noise cipher state. The library's own allocates a nonce for every message.
type direction struct {
	aead  cipher.AEAD
	count uint64 // at a million records a second, it wraps after half a million years
	nonce [12]byte
}

func newDirection(state *noise.CipherState) direction {
	key := state.UnsafeKey()
	block, err := aes.NewCipher(key[:])
	if err != nil {
		panic(err) // any 32 bytes are an AES key
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		panic(err) // AES has the block size that GCM needs
	}
	return direction{aead: aead}
}

func (d *direction) nextNonce() []byte {
	binary.BigEndian.PutUint64(d.nonce[4:], d.count)
	d.count++
	return d.nonce[:]
}
