package input

import (
	"sync"

	"golang.org/x/sys/unix"

	"porthole/app/input/xkb"
	"porthole/pipeline/wayland"
)

// xkbText is Wayland's number for the one format of keymaps.
const xkbText = 1

// seatKeymap follows the keymap of a Wayland seat.
type seatKeymap struct {
	seat wayland.Object

	mu     sync.Mutex
	asked  bool
	latest string
}

func watchKeymap(conn *wayland.Conn) (*seatKeymap, error) {
	s := &seatKeymap{}
	var err error
	s.mu.Lock()
	s.seat, err = conn.Bind(wayland.Seat, s.seatEvent)
	s.mu.Unlock()
	for range 2 { // for the seat's devices, and then for its keymap
		if err == nil {
			err = conn.Sync()
		}
	}
	return s, err
}

func (s *seatKeymap) seatEvent(e *wayland.Event) {
	const capabilities, hasKeyboard, getKeyboard = 0, 2, 1
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Opcode == capabilities && e.Uint()&hasKeyboard != 0 && !s.asked {
		s.seat.Create(getKeyboard, s.keyboardEvent, wayland.NewID)
		s.asked = true
	}
}

func (s *seatKeymap) keyboardEvent(e *wayland.Event) {
	const keymap = 0
	if e.Opcode != keymap {
		return
	}
	format, fd, size := e.Uint(), e.Descriptor(), e.Int()
	text, err := unix.Mmap(fd, 0, size, unix.PROT_READ, unix.MAP_PRIVATE)
	_ = unix.Close(fd) // it was only read
	if err != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if format == xkbText {
		s.latest = unix.ByteSliceToString(text)
	}
	_ = unix.Munmap(text) // fails only for memory that is not mapped
}

// text is empty while the seat has no keyboard.
func (s *seatKeymap) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest
}

// mutterKeymap knows which characters mutter has a key for.
type mutterKeymap struct {
	conn     *wayland.Conn
	seat     *seatKeymap
	compiled *xkb.Keymap // from source, if that can be read
	source   string
}

func openMutterKeymap() (*mutterKeymap, error) {
	conn, err := wayland.Dial()
	if err != nil {
		return nil, err
	}
	seat, err := watchKeymap(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &mutterKeymap{conn: conn, seat: seat}, nil
}

// lacks reports whether a character is known to be in none of the owner's layouts.
func (m *mutterKeymap) lacks(char rune) bool {
	if text := m.seat.text(); text != m.source {
		m.forget()
		m.source = text
		m.compiled, _ = xkb.Compile(text) // without it, every character is left to mutter
	}
	if m.compiled == nil {
		return false
	}
	_, found := findChar(m.compiled.Keyboard(), char, 0)
	return !found
}

func (m *mutterKeymap) forget() {
	if m.compiled != nil {
		m.compiled.Close()
	}
}

func (m *mutterKeymap) close() {
	m.conn.Close()
	m.forget()
}
