package rig

import (
	"context"
	"net"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Shape is the quality of a link. The zero value neither limits nor delays.
type Shape struct {
	BitsPerSecond float64 // each way, shared by all connections
	RoundTrip     time.Duration
}

// Proxy is a TCP link on loopback that can be slowed, stalled and cut. Its methods are safe for concurrent use.
type Proxy struct {
	Address string // where clients connect

	t        T
	dial     func() (net.Conn, error)
	down, up direction
	workers  sync.WaitGroup

	mu      sync.Mutex
	shape   Shape
	flowing chan struct{} // closed unless stalled
	refuse  bool
	open    []*passage
}

// passage is one connection through a Proxy.
type passage struct {
	client, server net.Conn
	cut            context.CancelFunc
	stranded       atomic.Bool
}

// direction is one way of a link.
type direction struct {
	bytes     atomic.Int64
	busyUntil time.Time // guarded by Proxy.mu
}

// StartProxy starts an unshaped link to the host:port target.
func StartProxy(t T, target string) *Proxy {
	t.Helper()
	return startProxy(t, listen(t), func() (net.Conn, error) { return net.Dial("tcp", target) })
}

func startProxy(t T, listener net.Listener, dial func() (net.Conn, error)) *Proxy {
	p := &Proxy{Address: listener.Addr().String(), t: t, dial: dial, flowing: make(chan struct{})}
	close(p.flowing)
	p.workers.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.workers.Go(func() { p.serve(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.Refuse(true)
		p.Cut()
		p.workers.Wait()
	})
	return p
}

// Via rewrites a URL so that it leads through the proxy.
func (p *Proxy) Via(address string) string {
	p.t.Helper()
	parsed, err := url.Parse(address)
	Check(p.t, "reading a URL", err)
	parsed.Host = p.Address
	return parsed.String()
}

// SetShape changes the link, for open connections too.
func (p *Proxy) SetShape(shape Shape) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shape = shape
}

// Stall holds everything in both directions, the closing of a connection included, until Resume.
func (p *Proxy) Stall() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.stalled() {
		p.flowing = make(chan struct{})
	}
}

// Resume ends a stall; nothing is lost.
func (p *Proxy) Resume() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stalled() {
		close(p.flowing)
	}
}

func (p *Proxy) stalled() bool {
	select {
	case <-p.flowing:
		return false
	default:
		return true
	}
}

// Cut closes the open connections, and loses what was on its way.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.open {
		c.cut()
	}
	p.open = nil
}

// End is one end of a connection.
type End int

// The ends that Strand can tell.
const (
	Neither End = iota
	Client
	Target
)

// Strand leaves the open connections half-open, as a router does that has forgotten them. One end, or neither,
// sees its connection close; the other never hears anything again. New connections work.
func (p *Proxy) Strand(told End) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.open {
		c.stranded.Store(true)
		if end := map[End]net.Conn{Client: c.client, Target: c.server}[told]; end != nil {
			_ = end.Close()
		}
	}
}

// Refuse sets whether new connections are closed at once.
func (p *Proxy) Refuse(refuse bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refuse = refuse
}

// BytesDown counts the bytes delivered to clients.
func (p *Proxy) BytesDown() int64 { return p.down.bytes.Load() }

// BytesUp counts the bytes delivered to the target.
func (p *Proxy) BytesUp() int64 { return p.up.bytes.Load() }

func (p *Proxy) serve(client net.Conn) {
	defer client.Close()
	ctx, cut := context.WithCancel(context.Background())
	defer cut()
	c := &passage{client: client, cut: cut}
	p.mu.Lock()
	refuse := p.refuse
	p.open = append(p.open, c)
	p.mu.Unlock()
	if refuse {
		return
	}
	server, err := p.dial()
	if err != nil {
		return
	}
	defer server.Close()
	p.mu.Lock()
	c.server = server
	p.mu.Unlock()
	var ways sync.WaitGroup
	ways.Go(func() { p.carry(ctx, c, &p.down, client, server) })
	ways.Go(func() { p.carry(ctx, c, &p.up, server, client) })
	ways.Wait()
}

type packet struct {
	data    []byte
	arrives time.Time
}

func (p *Proxy) carry(ctx context.Context, c *passage, way *direction, dst, src net.Conn) {
	defer dst.Close()
	defer context.AfterFunc(ctx, func() { _ = src.Close(); _ = dst.Close() })()
	queue := make(chan packet, 64) // of 4 kB packets, a router's buffer
	p.workers.Go(func() { p.read(way, src, queue) })
	for packet := range queue {
		if p.hold(ctx, packet.arrives) != nil || c.stranded.Load() {
			continue
		}
		if _, err := dst.Write(packet.data); err != nil {
			_ = src.Close()
			continue
		}
		way.bytes.Add(int64(len(packet.data)))
	}
	_ = p.hold(ctx, time.Time{})
	if c.stranded.Load() {
		<-ctx.Done()
	}
}

func (p *Proxy) read(way *direction, src net.Conn, queue chan<- packet) {
	defer close(queue)
	buffer := make([]byte, 256<<10)
	for {
		size := len(buffer)
		p.mu.Lock()
		if p.shape.BitsPerSecond > 0 || p.stalled() {
			size = 4 << 10
		}
		p.mu.Unlock()
		n, err := src.Read(buffer[:size])
		if err != nil {
			return
		}
		queue <- packet{data: slices.Clone(buffer[:n]), arrives: p.arrival(way, n)}
	}
}

// arrival books the link for a packet, and returns when it reaches the far end.
func (p *Proxy) arrival(way *direction, size int) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); way.busyUntil.Before(now) {
		way.busyUntil = now
	}
	if p.shape.BitsPerSecond > 0 {
		way.busyUntil = way.busyUntil.Add(time.Duration(float64(size*8) / p.shape.BitsPerSecond * float64(time.Second)))
	}
	return way.busyUntil.Add(p.shape.RoundTrip / 2)
}

// hold waits for the given time and for the end of any stall.
func (p *Proxy) hold(ctx context.Context, until time.Time) error {
	if wait := time.Until(until); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	p.mu.Lock()
	flowing := p.flowing
	p.mu.Unlock()
	select {
	case <-flowing:
	case <-ctx.Done():
	}
	return ctx.Err()
}
