#include "commands.h"

int main(int argc, char** argv) { return cosen::cli::run({argv + 1, argv + argc}); }
