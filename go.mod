module gpu2cpu

go 1.26
