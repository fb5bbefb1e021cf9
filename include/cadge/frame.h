/* How a task's arguments and result are typed, checked and packed into its slot. This is the only
 * place where C and C++ differ. Programs reach it through task.h. */
#ifndef CADGE_FRAME_H
#define CADGE_FRAME_H

#include <cadge/deque.h>

/* CADGE_TYPE_(t)     t, in a form that a name can follow, even if t is a function pointer
 * CADGE_BARE_(t)     t without its qualifiers
 * CADGE_FITS_(t)     whether copying the bytes of a t copies its value
 * CADGE_READ_(t, at) the t whose bytes are at an address of any alignment
 * CADGE_CURSOR_      the cursor of the task whose body this is */
#ifdef __cplusplus
extern "C++" {
#include <type_traits>

template <typename T>
using cadge_type_ = typename std::remove_reference<T>::type;

template <typename T>
constexpr bool cadge_fits_ = std::is_trivially_copyable<T>::value && !std::is_array<T>::value;

template <typename T>
struct cadge_unrestricted_ {
    using type = T;
};
template <typename T>
struct cadge_unrestricted_<T *__restrict> {
    using type = T *;
};

/* A lambda could take the cursor to another thread. */
template <bool outside, typename T>
CADGE_INLINE_ T cadge_outside_lambdas_(T cursor)
{
    static_assert(outside, "cadge: a lambda cannot spawn, sync or CADGE_CALL: use CADGE_RUN");
    return cursor;
}

template <typename T>
CADGE_INLINE_ T cadge_read_(const void *at)
{
    union storage {
        storage() : none()
        {
        }
        ~storage()
        {
        }
        char none;
        T value;
    } copy;
    __builtin_memcpy(static_cast<void *>(__builtin_addressof(copy.value)), at, sizeof(T));
    return static_cast<T &&>(copy.value);
}
}

#define CADGE_TYPE_(t) cadge_type_<t>
#define CADGE_BARE_(t) typename cadge_unrestricted_<typename std::decay<t>::type>::type
#define CADGE_FITS_(t) cadge_fits_<t>
#define CADGE_READ_(t, at) cadge_read_<CADGE_BARE_(t)>(at)
#define CADGE_POINTER_TO_(a) __builtin_addressof(a)
#define CADGE_BYTES_(frame) static_cast<unsigned char *>(frame)
#define CADGE_CURSOR_ \
    cadge_outside_lambdas_<__builtin_strcmp(__func__, "operator()") != 0>(cadge_inside_a_task_)
#define CADGE_ASSERT_ static_assert
#else
#define CADGE_TYPE_(t) __typeof__(t)
#define CADGE_BARE_(t) __typeof__((void)0, *(CADGE_TYPE_(t) *)0)
#define CADGE_FITS_(t) __builtin_types_compatible_p(t, CADGE_BARE_(t))
#define CADGE_READ_(t, at) \
    (((const struct __attribute__((packed, may_alias)) { CADGE_BARE_(t) value; } *)(at))->value)
#define CADGE_POINTER_TO_(a) (&(a))
#define CADGE_BYTES_(frame) ((unsigned char *)(frame))
#define CADGE_CURSOR_ cadge_inside_a_task_
#define CADGE_ASSERT_ _Static_assert
#endif

#define CADGE_WRITE_(t, at, value)                                                \
    {                                                                             \
        CADGE_BARE_(t) cadge_copy_ = value;                                       \
        __builtin_memcpy(at, CADGE_POINTER_TO_(cadge_copy_), sizeof cadge_copy_); \
    }

/* CADGE_EACH_(m, t1, a1, t2, a2, ..., ~) is m(t1, a1, 0) m(t2, a2, sizeof(t1)) and so on: each
 * argument's type, name and offset in the frame. Arguments are packed with no padding. The final
 * placeholder lets the list be empty in ISO C. */
#define CADGE_EACH_(m, ...)                                                                        \
    CADGE_PICK_(__VA_ARGS__, CADGE_BAD_, CADGE_BAD_, CADGE_BAD_, CADGE_BAD_, CADGE_6_, CADGE_BAD_, \
                CADGE_5_, CADGE_BAD_, CADGE_4_, CADGE_BAD_, CADGE_3_, CADGE_BAD_, CADGE_2_,        \
                CADGE_BAD_, CADGE_1_, CADGE_BAD_, CADGE_0_, ~)                                     \
    (m, 0, __VA_ARGS__)
#define CADGE_PICK_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, chosen, ...) chosen
#define CADGE_0_(m, at, end)
#define CADGE_1_(m, at, t, a, ...) m(t, a, at)
#define CADGE_2_(m, at, t, a, ...) m(t, a, at) CADGE_1_(m, (at) + sizeof(t), __VA_ARGS__)
#define CADGE_3_(m, at, t, a, ...) m(t, a, at) CADGE_2_(m, (at) + sizeof(t), __VA_ARGS__)
#define CADGE_4_(m, at, t, a, ...) m(t, a, at) CADGE_3_(m, (at) + sizeof(t), __VA_ARGS__)
#define CADGE_5_(m, at, t, a, ...) m(t, a, at) CADGE_4_(m, (at) + sizeof(t), __VA_ARGS__)
#define CADGE_6_(m, at, t, a, ...) m(t, a, at) CADGE_5_(m, (at) + sizeof(t), __VA_ARGS__)
/* The compiler's complaint about this unknown name is the error message. */
#define CADGE_BAD_(...) cadge_task_takes_a_type_and_a_name_for_each_of_up_to_6_arguments_ _,

/* What CADGE_EACH_ applies. The last two work on the frame called cadge_frame_. */
#define CADGE_PARAMETER_(t, a, at) CADGE_TYPE_(t) a,
#define CADGE_NAME_(t, a, at) a,
#define CADGE_SIZE_(t, a, at) sizeof(t) +
#define CADGE_ALL_FIT_(t, a, at) \
    CADGE_NAMED_(cadge_a_star_belongs_to_the_type_not_the_name_##a) CADGE_FITS_(t) &&
#define CADGE_NAMED_(pasted) /* Pasting fails, with that message, unless a is a name. */
#define CADGE_STORE_(t, a, at) CADGE_WRITE_(t, CADGE_BYTES_(cadge_frame_) + (at), a)
#define CADGE_LOAD_(t, a, at) CADGE_READ_(t, CADGE_BYTES_(cadge_frame_) + (at)),

#endif
