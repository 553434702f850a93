#pragma once

// A hosted header declares, and the .ipp file beside it defines. By default the header ends by including that file.
// With TFGRAPH_LITE_COMPILED it does not, and the .ipp files are compiled once, as the library
// `tfgraph_lite::compiled` or by the one file that defines TFGRAPH_LITE_IMPLEMENTATION.

// Starts the definition, in an .ipp file, of what a header declares.
#if defined(TFGRAPH_LITE_COMPILED) || defined(TFGRAPH_LITE_IMPLEMENTATION)
#define TFGRAPH_LITE_DEFINE
#else
#define TFGRAPH_LITE_DEFINE inline
#endif
