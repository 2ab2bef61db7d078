
add_executable(training_step training_step.cpp)
target_link_libraries(training_step PRIVATE cosen_engine)
add_executable(loading loading.cpp)
target_link_libraries(loading PRIVATE cosen_data)
