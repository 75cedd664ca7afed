//go:build !amd64

package frame

func prefetch([]uint32, int, int) {}
