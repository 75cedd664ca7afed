// Package rig starts the real parts that Porthole's tests and its benchmark run against: X servers, Chromium,
// a session bus with a panel, a TCP link that can be slowed, stalled and cut, and Porthole's own programs.
//
//	host := rig.StartDisplay(t, 800, 600)
//	agent := rig.NewHome(t, host.Env()).Start("porthole", "serve", "--listen", rig.FreeAddress(t), "--unattended")
//	browser := rig.StartBrowser(t)
//	browser.Open(agent.FirstLine())
//
// Everything stays on loopback and is stopped when the test ends. A part that is missing fails the test.
package rig

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"time"
)

// Patience is how long the rig waits for anything. It is generous, since tests share two cores with a browser.
const Patience = 30 * time.Second

// T is the part of testing.TB that the rig needs, so that the benchmark program can stand in for a test.
// As in a test, whatever takes a T must be called on the T's own goroutine.
type T interface {
	Helper()
	Cleanup(f func())
	Failed() bool
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Eventually waits until done reports true; what completes the sentence "timed out waiting for …".
func Eventually(t T, what string, done func() bool) {
	t.Helper()
	if !Within(Patience, done) {
		t.Fatalf("timed out waiting for %s", what)
	}
}

// EventuallyNil waits until check returns nil, and fails with its last error if it never does.
func EventuallyNil(t T, check func() error) {
	t.Helper()
	var err error
	if !Within(Patience, func() bool { err = check(); return err == nil }) {
		t.Fatalf("still, after %v: %v", Patience, err)
	}
}

// Never fails if happened reports true at any time during the period.
func Never(t T, period time.Duration, what string, happened func() bool) {
	t.Helper()
	if Within(period, happened) {
		t.Fatalf("must not happen, but did: %s", what)
	}
}

// Within reports whether done became true before the limit.
func Within(limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Check fails the test if err is not nil.
func Check(t T, doing string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", doing, err)
	}
}

// TempDir is a folder that lasts as long as the test. Unlike testing's own, its path is short enough for Unix sockets.
func TempDir(t T) string {
	t.Helper()
	return tempDirIn(t, "")
}

func tempDirIn(t T, parent string) string {
	t.Helper()
	dir, err := os.MkdirTemp(parent, "rig-")
	Check(t, "making a folder", err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// FreeAddress is a loopback host:port that stays the test's own while its server is down:
// the port is below those that the kernel hands out, and other tests are kept off it.
func FreeAddress(t T) (address string) {
	t.Helper()
	Eventually(t, "a free port", func() bool {
		address = fmt.Sprint("127.0.0.1:", 20000+rand.IntN(12000))
		if !claim(t, address) {
			return false
		}
		listener, err := net.Listen("tcp", address)
		return err == nil && listener.Close() == nil
	})
	return address
}

// claim takes a name until the test ends, unless a test of any package has it.
func claim(t T, name string) bool {
	socket, err := net.Listen("unix", "@porthole-rig-"+name)
	if err == nil {
		t.Cleanup(func() { _ = socket.Close() })
	}
	return err == nil
}

// WaitListening waits until a server has the address. It reads the kernel's table, since some servers count
// a trial connection as a failed login, and a trial bind could take the address from under the server.
func WaitListening(t T, address string) {
	t.Helper()
	tcp, err := net.ResolveTCPAddr("tcp", address)
	Check(t, "reading the address", err)
	const listening = "0A"
	row := fmt.Appendf(nil, ":%04X 00000000:0000 %s ", tcp.Port, listening)
	Eventually(t, "a server on "+address, func() bool {
		table, _ := os.ReadFile("/proc/net/tcp")
		return bytes.Contains(table, row)
	})
}

func listen(t T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, "listening on loopback", err)
	return listener
}
