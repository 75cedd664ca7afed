package pipewire

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"unsafe"

	"golang.org/x/sys/unix"

	"porthole/pipeline/frame"
)

// maxDamage bounds the rectangles that gather while nobody takes a picture.
const maxDamage = 256

// Frame is one stream's picture, in the compositor's own buffer.
type Frame struct {
	Pixels  frame.Image // none before the first picture
	Swapped bool        // red is where blue should be
	Damage  []image.Rectangle

	buffer *buffer // nil once PipeWire has taken it back
}

// stream is under its Receiver's lock.
type stream struct {
	receiver *Receiver
	index    int
	id       uintptr

	format         uint32
	size           image.Point
	shown, waiting Frame
	// We map buffers ourselves, as the library would unmap one while the encoders still read it.
	mapped  map[*buffer][]byte
	retired [][]byte
}

func (s *stream) fail(err error) {
	s.receiver.err = cmp.Or(s.receiver.err, err)
	s.receiver.options.Changed()
}

func (s *stream) stateChanged(state int32, cause *byte) {
	const failed, unconnected = -1, 0
	s.receiver.mu.Lock()
	defer s.receiver.mu.Unlock()
	switch state {
	case failed:
		s.fail(fmt.Errorf("the screen's PipeWire stream failed: %s", unix.BytePtrToString(cause)))
	case unconnected:
		s.fail(errors.New("the screen's PipeWire stream has ended"))
	}
}

func (s *stream) paramChanged(kind uint32, header *podHeader) {
	if kind != paramFormat || header == nil {
		return
	}
	s.receiver.mu.Lock()
	s.format, s.size = readFormat(unsafe.Slice((*uint32)(unsafe.Pointer(header)), 2+header.size/4))
	s.receiver.mu.Unlock()
	first, count := list(bufferWishes())
	lib.streamUpdateParams(s.id, first, count) // a failure changes the state
}

func (s *stream) removeBuffer(b *buffer) {
	s.receiver.mu.Lock()
	defer s.receiver.mu.Unlock()
	if memory, ok := s.mapped[b]; ok {
		s.retired = append(s.retired, memory)
		delete(s.mapped, b)
	}
	if s.shown.buffer == b {
		s.shown.buffer = nil
	}
	if s.waiting.buffer == b {
		s.waiting = Frame{Damage: s.waiting.Damage}
	}
}

func (s *stream) unmapRetired() {
	for _, memory := range s.retired {
		_ = unix.Munmap(memory) // fails only for memory that is not mapped
	}
	s.retired = nil
}

// process keeps the newest picture waiting, with the damage of all before it.
func (s *stream) process() {
	r := s.receiver
	r.mu.Lock()
	defer r.mu.Unlock()
	for b := lib.streamDequeue(s.id); b != nil; b = lib.streamDequeue(s.id) {
		if r.cursor.read(s.index, b.contents.meta(metaCursor)) {
			r.options.Reshaped()
		}
		pixels, err := s.pixels(b)
		if err != nil {
			s.fail(err)
		}
		if pixels.Pix == nil {
			s.giveBack(b)
			continue
		}
		news := readDamage(b.contents.meta(metaDamage))
		damage := append(s.waiting.Damage, news...) //nolint:gocritic // It goes back there below.
		if news == nil || len(damage) > maxDamage {
			damage = append(damage[:0], pixels.Rect)
		}
		s.giveBack(s.waiting.buffer)
		s.waiting = Frame{pixels, s.format == formatRGBx || s.format == formatRGBA, damage, b}
		r.options.Changed()
	}
}

// pixels returns none for a buffer that only tells of the pointer.
func (s *stream) pixels(b *buffer) (frame.Image, error) {
	p := b.contents.planes
	if b.contents.planeCount == 0 || p.chunk.size == 0 || p.chunk.flags&chunkCorrupted != 0 ||
		word(b.contents.meta(metaHeader), 0)&headerCorrupted != 0 {
		return frame.Image{}, nil
	}
	stride, start, end := int(p.chunk.stride), int(p.mapOffset)+int(p.chunk.offset), int(p.mapOffset)+int(p.maxSize)
	if p.kind != dataMemFD || stride%4 != 0 || stride < s.size.X*4 || start+stride*s.size.Y > end {
		return frame.Image{}, fmt.Errorf("the compositor's buffer (type %d, %d bytes a row) does not hold a picture of %v", p.kind, stride, s.size)
	}
	if s.mapped[b] == nil {
		memory, err := unix.Mmap(int(p.fd), 0, end, unix.PROT_READ, unix.MAP_SHARED)
		if err != nil {
			return frame.Image{}, fmt.Errorf("mapping the compositor's buffer: %w", err)
		}
		s.mapped[b] = memory
	}
	return frame.Wrap(s.mapped[b][start:], stride, image.Rectangle{Max: s.size}), nil
}

func (s *stream) giveBack(b *buffer) {
	if b != nil {
		lib.streamQueue(s.id, b)
	}
}

func (s *stream) take() Frame {
	s.shown.Damage = nil
	if s.waiting.buffer != nil {
		s.giveBack(s.shown.buffer)
		s.shown, s.waiting = s.waiting, Frame{}
		s.unmapRetired()
	}
	return s.shown
}
