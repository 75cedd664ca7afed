// Package transfer moves files between viewers and the host, in checksummed blocks.
//
// What viewers send lands in one folder, under names that are new there, and only once it is whole.
// What they may fetch is what the owner has offered. A [Store] outlasts connections, so that a
// transfer can resume; each connection talks to it through a [Desk].
package transfer

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"porthole/pipeline/wake"
)

const (
	// resumeTime is how long a transfer waits for its viewer to come back.
	resumeTime  = 10 * time.Minute
	maxUnderWay = 32
	maxEnded    = 10
	// maxChores is how far Run may fall behind. An ended transfer holds a descriptor until Run gets to it.
	maxChores = 256
)

// State is how far a transfer is.
type State string

// The states.
const (
	Moving State = "moving"
	Paused State = "paused" // its viewer is away
	Done   State = "done"
	Failed State = "failed"
)

// Transfer is one drop of files and folders by a viewer, or one offer being fetched.
type Transfer struct {
	Number     int    `json:"id"`
	Viewer     string `json:"viewer"`
	Name       string `json:"name"`
	Incoming   bool   `json:"incoming"`
	Files      int    `json:"files"` // folders count too
	FilesMoved int    `json:"filesMoved"`
	Bytes      int64  `json:"bytes"`
	BytesMoved int64  `json:"bytesMoved"`
	State      State  `json:"state"`
	Fault      Fault  `json:"fault,omitempty"`
	Detail     string `json:"detail,omitempty"`
}

// UnderWay reports whether the transfer has yet to end.
func (t Transfer) UnderWay() bool { return t.State == Moving || t.State == Paused }

type transfer struct {
	// The Store's lock guards these.
	Transfer
	id       string
	desk     *Desk
	deadline time.Time // while paused

	landing landing
}

// Options are a Store's places. Neither is made before it is needed.
type Options struct {
	Folder string // where viewers' files land
	Spool  string // the Store's own folder, for copies of offered files
	// OnEvent is called by Run as a transfer begins and as it ends.
	OnEvent func(Transfer)
}

// Store is safe for concurrent use. Its lock is never held over the disk, so the methods that the owner's
// status and actions use (Transfers, Offers, Cancel, Withdraw) do not block.
type Store struct {
	Options
	wake       chan struct{}
	run        string
	sweepSpool sync.Once
	freeSpace  func(folder string) (uint64, error)

	mu        sync.Mutex
	transfers []*transfer
	offers    []*offer
	desks     map[*Desk]bool
	last      int      // number of a transfer or an offer
	chores    []func() // for Run
}

// New returns a Store, which must be run.
func New(options Options) *Store {
	return &Store{Options: options, run: rand.Text(), freeSpace: freeSpace, wake: make(chan struct{}, 1), desks: map[*Desk]bool{}}
}

// Run tidies up after transfers and offers. When ctx ends it removes every unfinished file and every copy.
func (s *Store) Run(ctx context.Context) error {
	removeStaleParts(s.Folder)
	// A restart straight after a crash finds parts that are not yet stale.
	again := time.After(resumeTime + time.Minute)
	for {
		var due <-chan time.Time
		if next := s.tidy(ctx.Err() != nil); !next.IsZero() {
			due = time.After(time.Until(next))
		}
		select {
		case <-s.wake:
		case <-due:
		case <-again:
			removeStaleParts(s.Folder)
		case <-ctx.Done():
			s.tidy(true)
			_ = os.RemoveAll(s.Spool) // what stays is removed before the next copy
			return nil
		}
	}
}

// tidy does the chores, and returns when a paused transfer will next be given up.
func (s *Store) tidy(quitting bool) (next time.Time) {
	s.mu.Lock()
	for _, t := range slices.Clone(s.transfers) {
		switch {
		case quitting, t.State == Paused && !time.Now().Before(t.deadline):
			s.end(t, Abandoned)
		case t.State == Paused && (next.IsZero() || t.deadline.Before(next)):
			next = t.deadline
		}
	}
	chores := s.chores
	s.chores = nil
	s.mu.Unlock()
	for _, chore := range chores {
		chore()
	}
	return next
}

func (s *Store) later(chore func()) {
	s.chores = append(s.chores, chore)
	wake.Up(s.wake)
}

func (s *Store) announce(t Transfer) {
	if s.OnEvent != nil {
		s.later(func() { s.OnEvent(t) })
	}
}

func (s *Store) find(id string) *transfer {
	if at := slices.IndexFunc(s.transfers, func(t *transfer) bool { return t.id == id }); at >= 0 {
		return s.transfers[at]
	}
	return nil
}

// attach gives the transfer of an id to a desk, and begins it as fresh if there is none.
func (s *Store) attach(d *Desk, id string, fresh Transfer) (*transfer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.find(id)
	switch {
	case !s.desks[d]:
		return nil, errClosed
	case t == nil && (s.count(true) >= maxUnderWay || len(s.chores) >= maxChores):
		return nil, Busy
	case t == nil:
		s.last++
		fresh.Number, fresh.Viewer, fresh.State = s.last, d.viewer, Moving
		t = &transfer{Transfer: fresh, id: id}
		s.transfers = append(s.transfers, t)
		s.announce(fresh)
	case t.Incoming != fresh.Incoming:
		return nil, Damaged
	case t.State == Paused:
		t.State = Moving
	}
	t.desk = d
	return t, nil
}

var errClosed = errors.New("the desk is closed")

func (s *Store) count(underWay bool) (n int) {
	for _, t := range s.transfers {
		if t.UnderWay() == underWay {
			n++
		}
	}
	return n
}

// end ends a transfer that is under way: well, if cause is nil.
func (s *Store) end(t *transfer, cause error) {
	if !t.UnderWay() {
		return
	}
	if s.count(false) >= maxEnded {
		oldest := slices.IndexFunc(s.transfers, func(t *transfer) bool { return !t.UnderWay() })
		s.transfers = slices.Delete(s.transfers, oldest, oldest+1)
	}
	t.State = Done
	if cause != nil {
		t.State = Failed
		t.Fault, t.Detail = describe(cause)
	}
	s.later(t.landing.close)
	s.announce(t.Transfer)
}

func describe(cause error) (Fault, string) {
	if fault, ok := errors.AsType[Fault](cause); ok {
		return fault, ""
	}
	if isFull(cause) {
		return NoSpace, ""
	}
	return Disk, cause.Error()
}

// Transfers returns those under way and the last that ended, oldest first.
func (s *Store) Transfers() []Transfer {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := make([]Transfer, len(s.transfers))
	for i, t := range s.transfers {
		list[i] = t.Transfer
	}
	return list
}

// Cancel ends a transfer by its number. Files that have arrived whole stay. It reports whether there was one.
func (s *Store) Cancel(number int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.transfers, func(t *transfer) bool { return t.Number == number })
	if at >= 0 {
		s.end(s.transfers[at], Cancelled)
	}
	return at >= 0
}
