package secure

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"porthole/build/rig"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// end is one end of a transport in memory. It keeps all that it sent.
type end struct {
	in, out chan []byte
	closed  chan struct{}
	close   func()
	sent    [][]byte
}

func newEnds() (viewer, host *end) {
	up, down, closed := make(chan []byte, 1000), make(chan []byte, 1000), make(chan struct{})
	closeBoth := sync.OnceFunc(func() { close(closed) })
	return &end{in: down, out: up, closed: closed, close: closeBoth}, &end{in: up, out: down, closed: closed, close: closeBoth}
}

func (e *end) Close() { e.close() }

func (e *end) Send(_ context.Context, message []byte) error {
	e.sent = append(e.sent, slices.Clone(message))
	e.out <- slices.Clone(message)
	return nil
}

func (e *end) Receive(ctx context.Context) ([]byte, error) {
	select {
	case message := <-e.in:
		return message, nil
	case <-e.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

type meeting struct {
	wire               *end // the viewer's
	viewer, host       *Channel
	secret             Secret
	viewerErr, hostErr error
}

func meet(t *testing.T, link Link, id Identity, secrets ...Secret) (m meeting) {
	t.Helper()
	var far *end
	m.wire, far = newEnds()
	var dialling sync.WaitGroup
	dialling.Go(func() { m.viewer, m.viewerErr = Dial(t.Context(), m.wire, link) })
	m.host, m.secret, m.hostErr = Accept(t.Context(), far, id, secrets)
	dialling.Wait()
	return m
}

func meetWell(t *testing.T) (meeting, Identity) {
	t.Helper()
	id, secret := NewIdentity(), NewSecret()
	m := meet(t, Link{Host: id.Public(), Secret: secret}, id, NewSecret(), secret, NewSecret())
	rig.Check(t, "shaking hands", errors.Join(m.viewerErr, m.hostErr))
	if m.secret != secret {
		t.Fatal("the host took the viewer for the holder of another link")
	}
	return m, id
}

func TestRecordsUpToTheLimitArriveWholeAndSealed(t *testing.T) {
	m, _ := meetWell(t)
	body := bytes.Repeat([]byte("password"), MaxRecord/8)
	if err := m.viewer.Send(t.Context(), body, []byte{0}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("one byte too many gave %v", err)
	}
	rig.Check(t, "sending", m.viewer.Send(t.Context(), body[:3], nil, body[3:]))
	if got, err := m.host.Receive(t.Context()); err != nil || !bytes.Equal(got, body) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	if bytes.Contains(bytes.Join(m.wire.sent, nil), []byte("password")) {
		t.Error("the text went out in the clear")
	}
}

func TestConcurrentSendersKeepTheChannelInStep(t *testing.T) {
	m, _ := meetWell(t)
	var senders sync.WaitGroup
	for i := range byte(200) {
		senders.Go(func() { _ = m.host.Send(t.Context(), []byte{i}) })
	}
	senders.Wait()
	seen := map[byte]bool{}
	for range 200 {
		record, err := m.viewer.Receive(t.Context())
		rig.Check(t, "receiving", err)
		seen[record[0]] = true
	}
	if len(seen) != 200 {
		t.Errorf("%d of 200 records arrived", len(seen))
	}
}

func TestAViewerWithoutTheLinkIsSentNothing(t *testing.T) {
	id, secret := NewIdentity(), NewSecret()
	for name, link := range map[string]Link{
		"wrong secret":       {Host: id.Public(), Secret: NewSecret()},
		"another host's key": {Host: NewIdentity().Public(), Secret: secret},
		"zero secret":        {Host: id.Public()},
	} {
		m := meet(t, link, id, secret, Secret{})
		if !errors.Is(m.hostErr, ErrUnknownLink) || !errors.Is(m.viewerErr, io.EOF) {
			t.Errorf("%s: the host got %v and the viewer %v", name, m.hostErr, m.viewerErr)
		}
	}
}

func TestAReplayedHandshakeAdmitsNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, id := meetWell(t)
		for messages, want := range map[int]error{1: context.DeadlineExceeded, 2: ErrTampered} {
			replayer, host := newEnds()
			for _, message := range m.wire.sent[:messages] {
				_ = replayer.Send(t.Context(), message)
			}
			start := time.Now()
			channel, _, err := Accept(t.Context(), host, id, []Secret{m.secret})
			if channel != nil || !errors.Is(err, want) || time.Since(start) > handshakeTimeout {
				t.Errorf("replaying %d messages gave %v after %v", messages, err, time.Since(start))
			}
		}
	})
}

func TestOnlyTheKeysHolderMeetsAChallenge(t *testing.T) {
	id, other, challenge := NewIdentity(), NewIdentity(), NewChallenge()
	prove := func(id Identity, c Challenge, token string) []byte {
		answer, err := id.Prove(c.Question(), token)
		rig.Check(t, "proving", err)
		return answer
	}
	if !challenge.Verify(prove(id, challenge, "token"), id.HostID(), "token") {
		t.Error("the host itself failed")
	}
	public := id.Public()
	for name, answer := range map[string][]byte{
		"nothing":                  nil,
		"another key":              prove(other, challenge, "token"),
		"the public key alone":     append(public[:], prove(other, challenge, "token")[keySize:]...),
		"an earlier answer":        prove(id, NewChallenge(), "token"),
		"an answer to other relay": prove(id, challenge, "other token"),
	} {
		if challenge.Verify(answer, id.HostID(), "token") {
			t.Errorf("%s passed", name)
		}
	}
	if _, err := id.Prove(make([]byte, keySize), "token"); err == nil {
		t.Error("a question of low order was answered")
	}
}

func FuzzAcceptAdmitsNoStranger(f *testing.F) {
	id, secret := NewIdentity(), NewSecret()
	f.Add(make([]byte, noiseSize), make([]byte, tagSize), true)
	f.Add([]byte("short"), []byte{}, false)
	f.Fuzz(func(t *testing.T, hello, confirm []byte, stamped bool) {
		if stamped { // so that the fuzzer gets past the stamp, to Noise
			hello = append(hello, secret.stamp(hello)...)
		}
		stranger, host := newEnds()
		_, _ = stranger.Send(t.Context(), hello), stranger.Send(t.Context(), confirm)
		if _, _, err := Accept(t.Context(), host, id, []Secret{secret}); err == nil || len(host.sent) > 0 {
			t.Errorf("the host answered, and got %v", err)
		}
	})
}
