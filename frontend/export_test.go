package frontend

// Import lets tests give LLVM text as if clang had tidied it.
var Import = importText
