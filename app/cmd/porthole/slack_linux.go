package main

// While any goroutine runs, the Go runtime's monitor thread wakes every 20 µs plus the thread's timer slack, and that was a tenth of the
// CPU of a frame and a quarter of a key press's. Threads inherit their slack, so it is widened before the runtime starts them.

/*
#include <sys/prctl.h>

__attribute__((constructor)) static void widen_timer_slack(void) { prctl(PR_SET_TIMERSLACK, 500 * 1000); }
*/
import "C"
