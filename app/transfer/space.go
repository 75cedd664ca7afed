package transfer

// reserve is the space that viewers leave to the owner.
const reserve = 16 << 20

// checkRoom refuses bytes that would cut into the reserve. It asks the disk, so the lock must be free.
func (s *Store) checkRoom(needed uint64) error {
	// Some network file systems answer 0 for "unknown".
	if free, err := s.freeSpace(s.Folder); err == nil && free > 0 && (free < reserve || needed > free-reserve) {
		return NoSpace
	}
	return nil
}

// expected is how many bytes have yet to arrive. A paused transfer may never go on, and asks for room again if it does.
func (s *Store) expected() (bytes uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.transfers {
		if t.Incoming && t.State == Moving {
			bytes += uint64(t.Bytes - t.BytesMoved)
		}
	}
	return bytes
}
