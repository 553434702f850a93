#pragma once

// A hosted header declares, and the .ipp file beside it defines. By default the header ends by including that file.
// With TFGRAPH_LITE_COMPILED it does not, and the .ipp files are compiled once, as the library
// `tfgraph_lite::compiled`.

// Starts the definition, in an .ipp file, of what a header declares.
#ifdef TFGRAPH_LITE_COMPILED
#define TFGRAPH_LITE_DEFINE
#else
#define TFGRAPH_LITE_DEFINE inline
#endif
