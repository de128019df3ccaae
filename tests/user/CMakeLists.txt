# A user's project, which tests/installed.sh builds against the installed library.
cmake_minimum_required(VERSION 3.16)
project(user C CXX)

set(installed_at "${plait_DIR}")
foreach(unfit 0.0 99)
  find_package(plait ${unfit} QUIET NO_DEFAULT_PATH PATHS "${installed_at}")
  if(plait_FOUND)
    message(FATAL_ERROR "plait ${plait_VERSION} passed for version ${unfit}")
  endif()
endforeach()
find_package(plait ${WANTED} REQUIRED NO_DEFAULT_PATH PATHS "${installed_at}")

add_executable(slabs slabs.c)
target_link_libraries(slabs plait::plait)

add_executable(complex_sum complex_sum.cpp)
target_compile_features(complex_sum PRIVATE cxx_std_17)
target_link_libraries(complex_sum plait::plait)
