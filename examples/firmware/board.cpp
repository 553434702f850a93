// QEMU's mps2-an386, a Cortex-M4. Semihosting stands in for a UART: `-append` names the model's file, and may go on
// to name a file that stands in for the flash, and some layers.

#include "board.hpp"

#include <charconv>

// The linker script places these.
extern std::uint32_t data_image[], data_start[], data_end[], bss_end[], stack_top[];

namespace {

enum class Call : std::uint32_t { open = 0x01, write = 0x05, read = 0x06, command_line = 0x15, exit = 0x20 };
enum class OpenMode : std::uint32_t { read_binary = 1, write = 4, write_binary = 5, append = 8 };

constexpr std::uint32_t kPaint = 0xc5a3e17b;
constexpr int kNoModel = 2, kCrashed = 3;

std::byte chunk[256];
char command_line[256];
const char* parameters[16];
int model, flash, console;

/// Traps to the host, which finds the request in r0 and the address of its arguments in r1, and answers in r0.
[[gnu::naked]] int trap(Call /*call*/, const void* /*arguments*/) { asm("bkpt 0xab\n bx lr"); }

template <class... Words>
int ask_host(Call call, Words... words) {
  std::uintptr_t arguments[] = {std::uintptr_t(words)...};
  return trap(call, arguments);
}

/// The name must end with a NUL. ":tt" is standard output, or standard error when appended to.
int open_file(std::string_view name, OpenMode mode) { return ask_host(Call::open, name.data(), mode, name.size()); }

[[noreturn]] void halt(int code) {
  constexpr std::uint32_t kApplicationExit = 0x20026;
  for (;;) ask_host(Call::exit, kApplicationExit, code);
}

/// The command line is the program's name and then `parameters`, with spaces between them.
int open_model() {
  if (ask_host(Call::command_line, command_line, sizeof command_line) != 0) return -1;
  std::size_t count = 0;
  for (char* at = command_line; *at != '\0'; ++at) {
    if (*at != ' ') continue;
    if (count + 1 == std::size(parameters)) return -1;
    *at = '\0';
    parameters[count++] = at + 1;
  }
  if (count > 1) flash = open_file(parameters[1], OpenMode::write_binary);
  return count == 0 ? -1 : open_file(parameters[0], OpenMode::read_binary);
}

/// Fills all RAM between the variables and the stack's present top with a pattern.
void paint_stack() {
  std::uint32_t* stack_pointer = nullptr;
  asm volatile("mov %0, sp" : "=r"(stack_pointer));
  for (volatile std::uint32_t* word = bss_end; word != stack_pointer; ++word) *word = kPaint;
}

/// The stack has been as deep as the lowest word that has lost its paint.
void report_memory() {
  const std::uint32_t* deepest = bss_end;
  while (*deepest == kPaint) ++deepest;
  const std::int64_t variables = 4 * (bss_end - data_start);
  const std::int64_t stack = 4 * (stack_top - deepest);
  console = open_file(":tt", OpenMode::append);
  board::print("variables ", variables, " stack ", stack, "\n");
}

[[noreturn]] void crash() { halt(kCrashed); }

}  // namespace

extern "C" [[noreturn]] void reset() {
  const std::uint32_t* image = data_image;
  for (volatile std::uint32_t* word = data_start; word != bss_end; ++word) *word = word < data_end ? *image++ : 0;
  paint_stack();
  console = open_file(":tt", OpenMode::write);
  model = open_model();
  if (model < 0) {
    board::print("error: cannot open the model; name it with -append\n");
    halt(kNoModel);
  }
  const int code = run();
  report_memory();
  halt(code);
}

/// Reset, the non-maskable interrupt, and the hard fault that any other fault becomes.
[[gnu::used, gnu::section(".vectors")]] void (*const kVectors[])() = {reset, crash, crash};

board::Chunk board::receive() {
  const auto unfilled = static_cast<std::size_t>(ask_host(Call::read, model, chunk, sizeof chunk));
  return {chunk, unfilled < sizeof chunk ? sizeof chunk - unfilled : 0};
}

std::size_t board_receive(const void** data) {
  *data = chunk;
  return board::receive().size;
}

const char* board_layer(std::size_t number) { return parameters[2 + number]; }
void board_write_flash(const void* data, std::size_t size) { ask_host(Call::write, flash, data, size); }

void board::write(std::string_view text) { ask_host(Call::write, console, text.data(), text.size()); }

void board::write(std::int64_t number) {
  char digits[20];
  const char* end = std::to_chars(digits, digits + sizeof digits, number).ptr;
  write({digits, static_cast<std::size_t>(end - digits)});
}
