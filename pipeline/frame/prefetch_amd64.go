package frame

//go:noescape
func prefetch(pix []uint32, offset, count int)
