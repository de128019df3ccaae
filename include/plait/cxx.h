/*
 * In C++11 and later, a std::complex is a factor: each call that takes a plait_scalar has an
 * overload for it. plait.h includes this header, which is empty in C.
 */
#include <plait.h>

#if defined(__cplusplus) && __cplusplus >= 201103L && !defined(PLAIT_CXX_H)
#define PLAIT_CXX_H

extern "C++" {
#include <complex>
#include <type_traits>

namespace plait_detail
{

template <class... Given> struct has_complex : std::false_type {
};
template <class First, class... Rest> struct has_complex<First, Rest...> : has_complex<Rest...> {
};
template <class Real, class... Rest>
struct has_complex<std::complex<Real>, Rest...> : std::true_type {
};

template <class Wanted> struct argument {
    static Wanted from(Wanted given)
    {
        return given;
    }
    template <class Real> static Wanted from(std::complex<Real> given)
    {
        return plait_complex(static_cast<double>(given.real()), static_cast<double>(given.imag()));
    }
};

template <class Target> struct argument<Target *> {
    static Target *from(Target *given)
    {
        return given;
    }
    /* NULL becomes an integer when a template deduces its type. */
    static Target *from(long)
    {
        return nullptr;
    }
};

template <class Result, class... Wanted, class... Given>
Result call(Result (*function)(Wanted...), Given... given)
{
    return function(argument<Wanted>::from(given)...);
}

} // namespace plait_detail

/* The first line names the C function while it is still the only one of its name. */
#define PLAIT_TAKES_COMPLEX(name)                                                                  \
    namespace plait_detail                                                                         \
    {                                                                                              \
    using name##_in_c = decltype(&name);                                                           \
    }                                                                                              \
    template <class... Given,                                                                      \
              class = typename std::enable_if<plait_detail::has_complex<Given...>::value>::type>   \
    auto name(Given... given)->decltype(plait_detail::call(plait_detail::name##_in_c(), given...)) \
    {                                                                                              \
        return plait_detail::call(static_cast<plait_detail::name##_in_c>(name), given...);         \
    }

PLAIT_TAKES_COMPLEX(plait_add)
PLAIT_TAKES_COMPLEX(plait_assembly_add)
PLAIT_TAKES_COMPLEX(plait_assembly_get)
PLAIT_TAKES_COMPLEX(plait_assembly_set)
PLAIT_TAKES_COMPLEX(plait_assembly_update)
PLAIT_TAKES_COMPLEX(plait_fill)
PLAIT_TAKES_COMPLEX(plait_gemm)
PLAIT_TAKES_COMPLEX(plait_gemv)
PLAIT_TAKES_COMPLEX(plait_ger)
PLAIT_TAKES_COMPLEX(plait_hemm)
PLAIT_TAKES_COMPLEX(plait_hemv)
PLAIT_TAKES_COMPLEX(plait_her2)
PLAIT_TAKES_COMPLEX(plait_her2k)
PLAIT_TAKES_COMPLEX(plait_local_gemm)
PLAIT_TAKES_COMPLEX(plait_local_hemm)
PLAIT_TAKES_COMPLEX(plait_local_hemv)
PLAIT_TAKES_COMPLEX(plait_local_symm)
PLAIT_TAKES_COMPLEX(plait_local_symv)
PLAIT_TAKES_COMPLEX(plait_local_trmm)
PLAIT_TAKES_COMPLEX(plait_local_trsm)
PLAIT_TAKES_COMPLEX(plait_move_add)
PLAIT_TAKES_COMPLEX(plait_move_reduce_add)
PLAIT_TAKES_COMPLEX(plait_plan_add)
PLAIT_TAKES_COMPLEX(plait_plan_reduce_add)
PLAIT_TAKES_COMPLEX(plait_plan_tensor_add)
PLAIT_TAKES_COMPLEX(plait_reduce_add)
PLAIT_TAKES_COMPLEX(plait_scale)
PLAIT_TAKES_COMPLEX(plait_symm)
PLAIT_TAKES_COMPLEX(plait_symv)
PLAIT_TAKES_COMPLEX(plait_syr)
PLAIT_TAKES_COMPLEX(plait_syr2)
PLAIT_TAKES_COMPLEX(plait_syr2k)
PLAIT_TAKES_COMPLEX(plait_syrk)
PLAIT_TAKES_COMPLEX(plait_tensor_add)
PLAIT_TAKES_COMPLEX(plait_tensor_move_add)
PLAIT_TAKES_COMPLEX(plait_trmm)
PLAIT_TAKES_COMPLEX(plait_trsm)

#undef PLAIT_TAKES_COMPLEX
}

#endif
