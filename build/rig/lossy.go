package rig

import (
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Loss is a network that loses IP packets. Its rate is not limited.
type Loss struct {
	Share      float64 // of the packets, each way
	RoundTrip  time.Duration
	Congestion string // TCP's algorithm at both ends, such as "cubic" or "bbr"
}

// StartLossyProxy is StartProxy with a leg of real TCP in its middle, between two network namespaces
// that lead nowhere but to each other. It needs root.
func StartLossyProxy(t T, target string, loss Loss) *Proxy {
	t.Helper()
	const nearAddress, farAddress = "192.0.2.1", "192.0.2.2"
	var wires sync.WaitGroup
	t.Cleanup(wires.Wait)
	near, far := newIsland(t, nearAddress, farAddress), newIsland(t, farAddress, nearAddress)
	wires.Go(func() { loss.carry(far.device, near.device, 1) })
	wires.Go(func() { loss.carry(near.device, far.device, 2) })

	dialer := net.Dialer{Timeout: Patience, Control: loss.setCongestion}
	var listener net.Listener
	Check(t, "listening in a namespace", far.do(func() (err error) {
		if listener, err = net.Listen("tcp4", net.JoinHostPort(farAddress, "0")); err != nil {
			return err
		}
		socket, _ := listener.(*net.TCPListener).SyscallConn() // fails only on a nil listener
		return loss.setCongestion("", "", socket)
	}))
	exit := startProxy(t, listener, func() (net.Conn, error) { return net.Dial("tcp", target) })
	return startProxy(t, listen(t), func() (conn net.Conn, err error) {
		err = near.do(func() (err error) { conn, err = dialer.Dial("tcp4", exit.Address); return err })
		return conn, err
	})
}

func (l Loss) setCongestion(_, _ string, socket syscall.RawConn) (err error) {
	_ = socket.Control(func(fd uintptr) {
		err = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, l.Congestion)
	})
	return err
}

// carry passes packets one way until a device is closed. Not every kernel has netem, and its losses are not seeded.
func (l Loss) carry(dst, src *os.File, seed uint64) {
	queue := make(chan packet, 1<<14)
	go func() {
		defer close(queue)
		for random := rand.New(rand.NewPCG(seed, 0)); ; {
			data := make([]byte, 1500)
			n, err := src.Read(data)
			if err != nil {
				return
			}
			if random.Float64() >= l.Share {
				queue <- packet{data[:n], time.Now().Add(l.RoundTrip / 2)}
			}
		}
	}()
	for p := range queue {
		time.Sleep(time.Until(p.arrives))
		_, _ = dst.Write(p.data) // one more loss
	}
}

// island is a thread in a network namespace of its own, whose one interface is a TUN device.
type island struct {
	device *os.File
	jobs   chan func()
}

func newIsland(t T, address, peer string) *island {
	t.Helper()
	const name = "lossy"
	i := &island{jobs: make(chan func())}
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread and its namespace end together
		for job := range i.jobs {
			job()
		}
	}()
	t.Cleanup(func() { close(i.jobs) })
	Check(t, "making a network namespace, which needs root", i.do(func() error { return unix.Unshare(unix.CLONE_NEWNET) }))
	Check(t, "making a TUN device", i.do(func() (err error) { i.device, err = openTUN(name); return err }))
	t.Cleanup(func() { _ = i.device.Close() })
	Check(t, "giving it an address", i.do(Command(nil, "ip", "address", "add", address, "peer", peer, "dev", name).Run))
	Check(t, "bringing it up", i.do(Command(nil, "ip", "link", "set", name, "up", "txqueuelen", "10000").Run))
	return i
}

// do runs job on the island's thread; the sockets and processes that it makes stay in the namespace.
func (i *island) do(job func() error) error {
	result := make(chan error)
	i.jobs <- func() { result <- job() }
	return <-result
}

func openTUN(name string) (*os.File, error) {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return nil, err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}
