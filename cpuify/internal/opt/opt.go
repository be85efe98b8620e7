// Package opt holds the passes that only make a kernel faster, one to a file. Any of them may be left out.
package opt
