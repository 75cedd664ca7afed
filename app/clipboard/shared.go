package clipboard

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"sync"
	"time"

	"porthole/pipeline/wake"
)

const (
	// A clipboard manager's echo follows its copy sooner than this, and a person's second copy later.
	echoTime = time.Second
	// A copy follows the key or click that caused it sooner than this.
	reactionTime = time.Second
	// reopenEvery paces the tries to open a desktop that has gone.
	reopenEvery = 2 * time.Second
)

// Shared is the one clipboard as its viewers see it. It reads the desktop's only while a viewer is a
// Member, and tells members only of copies made after they joined: never of one another's pastes.
type Shared struct {
	// Secret, unless empty, keeps any text that contains it from viewers. It is set before Run.
	Secret string

	open   func() (Backend, error)
	log    *slog.Logger
	joined chan struct{}
	writes chan write

	mu      sync.Mutex
	members map[*Member]bool
	fault   error

	// Run's own.
	last    [sha256.Size]byte // what the desktop's clipboard was last known to hold
	lastAt  time.Time
	pasted  [sha256.Size]byte // the last content that came from a viewer
	paster  *Member
	backend Backend
}

type write struct {
	from    *Member
	content Content
	allowed func() bool
	done    chan error
}

// Member is one viewer's use of the clipboard.
type Member struct {
	shared   *Shared
	onCopy   func(Content, error)
	baseline bool // what the clipboard held when it joined is known
	acted    time.Time
}

// New returns a Shared that gets its Backend from open, once it is needed.
func New(open func() (Backend, error), log *slog.Logger) *Shared {
	return &Shared{open: open, log: log, joined: make(chan struct{}, 1), writes: make(chan write), members: map[*Member]bool{}}
}

// Join calls onCopy, which must not block, with each later copy on the desktop: its content, or None if
// that cannot cross, with ErrTooLarge if its size is why.
func (s *Shared) Join(onCopy func(Content, error)) *Member {
	m := &Member{shared: s, onCopy: onCopy}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.members[m] = true
	wake.Up(s.joined)
	return m
}

// Fault says why the clipboard cannot be opened for its members, or is nil.
func (s *Shared) Fault() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.members) == 0 {
		return nil
	}
	return s.fault
}

// Leave ends the calls of onCopy.
func (m *Member) Leave() {
	m.shared.mu.Lock()
	defer m.shared.mu.Unlock()
	delete(m.shared.members, m)
}

// Acted notes a key or click of this viewer, after which the same content again is a new copy and no echo.
func (m *Member) Acted() {
	m.shared.mu.Lock()
	defer m.shared.mu.Unlock()
	m.acted = time.Now()
}

// Paste puts the viewer's content on the desktop's clipboard, unless allowed says no when its turn comes.
// That may be seconds later, behind the reading of a slow program's copy.
func (m *Member) Paste(ctx context.Context, content Content, allowed func() bool) error {
	return m.shared.put(ctx, m, content, allowed)
}

// Copy puts the owner's own text on the desktop's clipboard. No member is told of it.
func (s *Shared) Copy(ctx context.Context, text string) error {
	return s.put(ctx, nil, Content{Format: Text, Data: []byte(text)}, func() bool { return true })
}

func (s *Shared) put(ctx context.Context, from *Member, content Content, allowed func() bool) error {
	w := write{from, content, allowed, make(chan error, 1)}
	for writes := s.writes; ; writes = nil {
		select {
		case writes <- w:
		case err := <-w.done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Run serves members until ctx ends. The Backend stays open after they have left: on some systems
// what they pasted would go with it.
func (s *Shared) Run(ctx context.Context) error {
	defer s.closeBackend()
	for {
		var changed <-chan struct{}
		var retry <-chan time.Time
		if s.backend != nil {
			changed = s.backend.Changed()
		} else if s.wanted() {
			retry = time.After(reopenEvery)
		}
		select {
		case <-s.joined:
			s.look(ctx)
		case <-retry:
			s.look(ctx)
		case _, alive := <-changed:
			if alive {
				s.look(ctx)
			} else {
				s.closeBackend()
			}
		case w := <-s.writes:
			w.done <- s.write(w)
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Shared) wanted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.members) > 0
}

func (s *Shared) openBackend() error {
	if s.backend != nil {
		return nil
	}
	backend, err := s.open()
	if err == nil {
		s.backend = backend
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = err
	return err
}

func (s *Shared) closeBackend() {
	if s.backend != nil {
		s.backend.Close()
		s.backend = nil
	}
}

func (s *Shared) write(w write) error {
	if err := s.openBackend(); err != nil {
		return err
	}
	content := plain(w.content)
	if !w.allowed() {
		return nil
	}
	s.pasted, s.paster = sha256.Sum256(content.Data), w.from
	s.last, s.lastAt = s.pasted, time.Now()
	return s.backend.Write(content)
}

// look reads the clipboard and tells the members if it is news. For a new member it only learns what is old.
func (s *Shared) look(ctx context.Context) {
	if !s.wanted() || s.openBackend() != nil {
		return
	}
	content, err := s.backend.Read(ctx)
	if err != nil && !errors.Is(err, ErrTooLarge) {
		s.log.Debug("cannot read the clipboard", "error", err)
		err = nil
	}
	content = plain(content)
	if s.Secret != "" && bytes.Contains(content.Data, []byte(s.Secret)) {
		content = Content{}
	}
	digest := sha256.Sum256(content.Data)
	// The clipboard is also empty between a program's exit and a manager's taking over, whose echo must still be known.
	empty := len(content.Data) == 0 && err == nil
	repeat, settled := digest == s.last, time.Since(s.lastAt) > echoTime
	if !empty {
		s.last, s.lastAt = digest, time.Now()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for m := range s.members {
		switch {
		case !m.baseline:
			m.baseline = true
		case empty:
			if time.Since(m.acted) < reactionTime {
				m.onCopy(Content{}, nil)
			}
		case digest == s.pasted && m != s.paster:
		case !repeat || settled && time.Since(m.acted) < reactionTime:
			m.onCopy(content, err)
		}
	}
}

// plain makes text valid UTF-8 with "\n" for line ends, so that it is the same text after any trip.
func plain(content Content) Content {
	if content.Format == Text {
		text := bytes.ReplaceAll(bytes.TrimRight(content.Data, "\x00"), []byte("\r\n"), []byte("\n"))
		content.Data = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return content
}
