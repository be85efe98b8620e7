// Package method holds the passes that a kernel needs in order to run at all, one to a file. They take it from one
// thread loop with barriers to vector code, or prepare it for the fiber and omp methods.
package method
